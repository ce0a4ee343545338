package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"steadybench/internal/lazy"
	"steadybench/internal/shell"
	"steadybench/internal/target"
)

const noFrequencyControl = "it has no CPU frequency control (usual in virtual machines, and on macOS)"

// governors is what we have done to the device's governors.
type governors struct {
	current  string            // what we set on every policy; empty when we have not
	original map[string]string // each policy's own; nil unless the device holds a record of them
	writable bool
}

// recordLine is one policy's entry in the record that is kept on the target.
var recordLine = lazy.Regexp(`(?m)^(policy\d+) ([\w-]+)$`)

func (d *Device) recordPath() string { return d.target.StateDir() + "/governors" }

func governorPath(policy string) string { return policyDir + policy + "/scaling_governor" }

func (d *Device) checkGovernor(ctx context.Context, governor string) error {
	if governor == "" {
		return nil
	}
	if len(d.cpu.policies) == 0 {
		return errors.New(noFrequencyControl)
	}
	for _, p := range d.cpu.policies {
		if len(p.available) > 0 && !slices.Contains(p.available, governor) {
			return fmt.Errorf("%s has no such governor; it offers %s", p.name, strings.Join(p.available, ", "))
		}
	}
	return d.checkWritable(ctx)
}

// checkWritable opens the governors' files for writing, and writes nothing.
func (d *Device) checkWritable(ctx context.Context) error {
	if d.governors.writable {
		return nil
	}
	script := "true"
	for _, p := range d.cpu.policies {
		script += " && true >>" + shell.Quote(governorPath(p.name))
	}
	answer, err := d.target.Ask(ctx, script)
	switch d.governors.writable = err == nil && answer.Code == 0; {
	case err != nil || d.governors.writable:
		return err
	case d.identity.root:
		return fmt.Errorf("even root may not change it here: %s", strings.TrimSpace(answer.Text))
	case target.IsPhone(d.target.Name()):
		return errors.New("that needs root; run `adb root` first, which userdebug builds allow")
	}
	return errors.New("that needs root, or write access to " + governorPath("policy*"))
}

// applyGovernor sets every online policy, or with no governor gives each its own back.
func (d *Device) applyGovernor(ctx context.Context, governor string) error {
	if governor == d.governors.current {
		return nil
	}
	d.governors.current = ""
	if governor == "" {
		return d.writeGovernors(ctx, d.governors.original)
	}
	err := d.recordGovernors(ctx)
	if err == nil {
		wanted := map[string]string{}
		for policy := range d.governors.original {
			wanted[policy] = governor
		}
		err = d.writeGovernors(ctx, wanted)
	}
	if err != nil {
		return fmt.Errorf("cannot set the governor of %s to %q: %w", d.target.Name(), governor, err)
	}
	d.governors.current = governor
	return nil
}

// recordGovernors saves each policy's own governor on the target, before any is changed.
func (d *Device) recordGovernors(ctx context.Context) error {
	if d.governors.original != nil {
		return nil
	}
	if err := d.lock(ctx); err != nil {
		return err
	}
	// A sweep that ran beside us may have been killed since we looked.
	if err := d.restoreRecorded(ctx); err != nil {
		return err
	}
	files, err := d.target.ReadFiles(ctx, []string{governorPath("policy*")})
	if err != nil {
		return err
	}
	original := map[string]string{}
	lines := []string{"boot " + d.identity.bootID}
	for _, p := range d.cpu.policies {
		original[p.name] = cmp.Or(files[governorPath(p.name)], p.governor)
		lines = append(lines, p.name+" "+original[p.name])
	}
	record := shell.Quote(d.recordPath())
	err = d.do(ctx, "cannot record the present governors", fmt.Sprintf(`printf '%%s\n' %s >%s.new && mv -f %[2]s.new %[2]s`, shell.Join(lines...), record))
	if err == nil {
		d.governors.original = original
	}
	return err
}

// writeGovernors sets the policies and reads them back. It tries them all, whichever fail.
func (d *Device) writeGovernors(ctx context.Context, wanted map[string]string) error {
	policies := slices.Sorted(maps.Keys(wanted))
	var script strings.Builder
	for _, policy := range policies {
		fmt.Fprintf(&script, "echo %s >%s\n", shell.Quote(wanted[policy]), shell.Quote(governorPath(policy)))
	}
	answer, err := d.target.Ask(ctx, script.String())
	if err != nil {
		return err
	}
	files, err := d.target.ReadFiles(ctx, []string{governorPath("policy*")})
	if err != nil {
		return err
	}
	for _, policy := range policies {
		if got := files[governorPath(policy)]; got != wanted[policy] {
			said, _, _ := strings.Cut(answer.Text, "\n")
			return fmt.Errorf("%s reads %q after %q was written (%s)", policy, got, wanted[policy], cmp.Or(said, "something else controls it"))
		}
	}
	return nil
}

// restoreGovernors gives each policy its own governor back. The record stays until that has worked.
func (d *Device) restoreGovernors(ctx context.Context) error {
	d.governors.current = ""
	if err := d.writeGovernors(ctx, d.governors.original); err != nil {
		return err
	}
	d.governors.original = nil
	return d.removeRecord(ctx)
}

func (d *Device) removeRecord(ctx context.Context) error {
	return d.do(ctx, "cannot remove the record of the governors", "rm -f "+shell.Quote(d.recordPath()))
}

// restoreAbandoned undoes what a killed sweep left, unless its sweep is still running. A failure is
// only a note: it must not keep a user without root from measuring.
func (d *Device) restoreAbandoned(ctx context.Context) error {
	original, err := d.readRecord(ctx)
	if err != nil || original == nil {
		return err
	}
	if err = d.target.Lock(ctx); err == nil {
		err = d.restoreRecorded(ctx)
	}
	switch {
	case isFatal(ctx, err):
		return err
	case errors.Is(err, target.ErrBusy):
		d.notes.Add("another sweep is running on " + d.target.Name() + " and controls its governor; its load affects these results")
	case err != nil:
		d.notes.Add(err.Error())
	}
	if target.IsPhone(d.target.Name()) {
		return nil
	}
	return d.target.Unlock(ctx)
}

// readRecord returns the recorded governor of each policy, or nil. A record from before a restart,
// which has reset them, counts for nothing.
func (d *Device) readRecord(ctx context.Context) (original map[string]string, err error) {
	files, err := d.target.ReadFiles(ctx, []string{d.recordPath()})
	first, rest, _ := strings.Cut(files[d.recordPath()], "\n")
	if err != nil || strings.TrimSpace(strings.TrimPrefix(first, "boot")) != d.identity.bootID {
		return nil, err
	}
	for _, match := range recordLine().FindAllStringSubmatch(rest, -1) {
		if original == nil {
			original = map[string]string{}
		}
		original[match[1]] = match[2]
	}
	return original, nil
}

// restoreRecorded acts on a record that is not ours. The caller holds the lock.
func (d *Device) restoreRecorded(ctx context.Context) error {
	original, err := d.readRecord(ctx)
	if err != nil || original == nil {
		return err
	}
	if err := d.writeGovernors(ctx, original); err != nil {
		return fmt.Errorf("cannot put back the governors that an earlier sweep left changed, which %s lists: %w", d.recordPath(), err)
	}
	for _, p := range d.cpu.policies {
		p.governor = cmp.Or(original[p.name], p.governor)
	}
	d.notes.Add(fmt.Sprintf("restored the governors of %s that an earlier sweep left changed: %s", d.target.Name(), d.cpu.governorNames()))
	return d.removeRecord(ctx)
}

// Unrestored says what we have changed and how to put it back, or nothing when the device is as we found it.
func (d *Device) Unrestored() string {
	if d.governors.original == nil {
		return ""
	}
	return fmt.Sprintf("the CPU governors of %s are still changed; the next run there, or `%s`, puts them back", d.target.Name(), d.restoreCommand())
}

func (d *Device) restoreCommand() string {
	return shell.Join("steadybench", "doctor", "--restore", "--target", d.target.Name())
}

// do runs a script that must succeed.
func (d *Device) do(ctx context.Context, failure, script string) error {
	answer, err := d.target.Ask(ctx, script)
	if err == nil && answer.Code != 0 {
		return fmt.Errorf("%s: %s", failure, strings.TrimSpace(answer.Text))
	}
	return err
}
