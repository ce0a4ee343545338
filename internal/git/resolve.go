package git

import (
	"context"
	"fmt"
)

// Resolve returns the full hash of the commit that a name such as HEAD~2, a branch or a tag stands for.
func Resolve(ctx context.Context, dir, name string) (string, error) {
	commit, err := run(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %q here", name)
	}
	return commit, nil
}
