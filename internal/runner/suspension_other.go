//go:build !unix

package runner

func noticeSuspensions() {}
