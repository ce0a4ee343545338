package git

import (
	"context"
	"fmt"
)

// Resolve returns the full hash of the commit that a name such as HEAD~2, a branch or a tag stands for.
func Resolve(ctx context.Context, dir, name string) (string, error) {
	commit, err := run(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err == nil {
		return commit, nil
	}
	// Without a name to blame, a failure is about git or the repository.
	switch shallow, err := run(ctx, dir, "rev-parse", "--is-shallow-repository"); {
	case err != nil:
		return "", err
	case shallow == "true":
		return "", fmt.Errorf("git knows no commit %q in this shallow clone; run git fetch --unshallow", name)
	}
	return "", fmt.Errorf("git knows no commit %q here", name)
}
