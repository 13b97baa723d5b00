package runner

import (
	"context"

	"dlxbench/result"
	"dlxbench/runner/internal/ledger"
	"dlxbench/scenarios"
)

// Account is what the ledger has of one message.
type Account struct {
	Fate     string
	Attempts int64
}

// RunWithAccounts is Run, with the account of each message under the token that a service knows it by.
func RunWithAccounts(ctx context.Context, plan *scenarios.Plan, options Options) (*result.Run, map[string]Account, error) {
	r, err := newRun(plan, options)
	if err != nil {
		return nil, nil, err
	}
	outcome, err := r.execute(ctx)
	if err != nil {
		return nil, nil, err
	}
	accounts := map[string]Account{}
	for id, e := range r.Ledger.All() {
		token := r.Tokens.Issue(ledger.Marker{ID: id})
		accounts[string(token[:])] = Account{r.Fate(e).String(), r.Ledger.Attempts(id, e)}
	}
	return outcome, accounts, nil
}
