package scenarios

import _ "embed"

// ServiceStarter is a commented scenario for the user's own service. It is not
// among the bundled ones, since it cannot run until it names that service.
//
//go:embed starter/service.yaml
var ServiceStarter string
