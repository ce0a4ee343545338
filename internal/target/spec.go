package target

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"unicode"
)

// The kinds of target, and the serial that stands for every phone.
const (
	kindLocal = "local"
	kindADB   = "adb"
	kindSSH   = "ssh"
	allPhones = "adb:all"
)

// Validate checks how a target is written, without contacting it.
func Validate(spec string) error {
	kind, address, hasAddress := strings.Cut(spec, ":")
	switch {
	case spec == kindLocal, spec == kindADB:
		return nil
	case kind != kindADB && kind != kindSSH:
		return fmt.Errorf("unknown target %q; use local, adb, adb:SERIAL, adb:all, ssh:HOST or slurm", spec)
	case kind == kindSSH && (!hasAddress || address == ""):
		return fmt.Errorf("target %q names no host; write ssh:HOST", spec)
	case address == "":
		return fmt.Errorf("target %q names no phone; write adb, or adb:SERIAL with a serial from `adb devices`", spec)
	case strings.HasPrefix(address, "-"), kind == kindSSH && strings.Contains(address, "@-"):
		return fmt.Errorf("target %q: a host or serial cannot start with a dash", spec)
	case strings.ContainsFunc(address, unicode.IsControl), kind == kindSSH && strings.ContainsAny(address, " '\"`$\\;&|<>(){}"):
		return fmt.Errorf("target %q has a character that no host or serial has; ssh options belong in ~/.ssh/config", spec)
	}
	return nil
}

// IsPhone reports whether spec is reached through adb.
func IsPhone(spec string) bool { return spec == kindADB || strings.HasPrefix(spec, kindADB+":") }

// Expand returns the targets that spec stands for: every ready phone for adb:all, else spec itself.
func Expand(ctx context.Context, spec string) ([]string, error) {
	if err := Validate(spec); err != nil {
		return nil, err
	}
	if spec != allPhones {
		return []string{spec}, nil
	}
	serials, err := readyPhones(ctx)
	for i, serial := range serials {
		serials[i] = kindADB + ":" + serial
	}
	return serials, err
}

// Open connects to one target. Plain adb is the phone in ANDROID_SERIAL, or the only one.
func Open(ctx context.Context, spec string) (Target, error) {
	if err := Validate(spec); err != nil {
		return nil, err
	}
	switch kind, address, _ := strings.Cut(spec, ":"); {
	case spec == allPhones:
		return nil, fmt.Errorf("%s is several targets; name one with adb:SERIAL", spec)
	case runtime.GOOS == "windows", kind == kindLocal:
		return openLocal()
	case kind == kindADB:
		return openADB(ctx, address)
	default:
		return openSSH(ctx, address)
	}
}
