package git

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Order numbers those of the named commits that the repository around dir has: ancestors before
// their descendants, and otherwise by the time of committing. Without git it knows none.
func Order(ctx context.Context, dir string, names []string) map[string]int {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isPlainName(name) })
	if len(names) < 2 || Root(dir) == "" {
		return nil
	}
	found := filter(ctx, dir, strings.Join(names, "^{commit}\n")+"^{commit}\n", "cat-file", "--batch-check=%(objectname)")
	if len(found) != len(names) {
		return nil
	}
	namesOf := map[string][]string{}
	var hashes strings.Builder
	for i, hash := range found {
		if !strings.Contains(hash, " ") { // else "NAME missing" or "NAME ambiguous"
			namesOf[hash] = append(namesOf[hash], names[i])
			hashes.WriteString(hash + "\n")
		}
	}
	if len(namesOf) < 2 {
		return nil
	}
	order := map[string]int{}
	for position, hash := range filter(ctx, dir, hashes.String(), "rev-list", "--date-order", "--reverse", "--stdin") {
		for _, name := range namesOf[hash] {
			order[name] = position
		}
	}
	return order
}

// isPlainName accepts hashes and tags, and none of git's expressions: the names come from files.
func isPlainName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`~^:?*[\@{`, r) })
}

// filter returns the lines that git answers to input, and none if it fails.
func filter(ctx context.Context, dir, input string, args ...string) []string {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	// A partial clone would otherwise ask its remote for each commit that it lacks.
	cmd.Env = append(cmd.Environ(), "GIT_NO_LAZY_FETCH=1")
	out, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
