//go:build !linux

package main

import "errors"

func (launch) start() (tracee, error) {
	return nil, errors.New("tracing a process needs Linux; record there, and open the trace here with `ldtui view`")
}

func withStartStatus(err error) error { return err }
