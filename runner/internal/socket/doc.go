// Package socket reads and writes a connection at the least cost that the system allows. It knows no protocol.
package socket
