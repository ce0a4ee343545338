package store

import "context"

// Remove deletes experiments with their runs and logs, all or none. It gives ErrClaimed for one
// that is running. An outbox that still has one of them does not deliver it again.
func (s *Store) Remove(ctx context.Context, ids ...int64) error {
	err := s.write(ctx, func(t *transaction) error {
		for _, id := range ids {
			if err := s.remove(t, id); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || s.db.shrink == "" {
		return err
	}
	// The statement frees one page for each row that is read.
	return s.write(ctx, func(t *transaction) error { return t.query(t.shrink).each(func() error { return nil }) })
}

func (s *Store) remove(t *transaction, id int64) error {
	if err := s.claim(id); err != nil {
		return err
	}
	defer s.release(id) //nolint:errcheck // the lock ends with the process at the latest
	var uid, file text
	if err := t.query("DELETE FROM sb_experiments WHERE id = ? RETURNING uid, file", id).one(&uid, &file); err != nil {
		return err
	}
	if err := t.exec("DELETE FROM sb_files WHERE digest = ? AND NOT EXISTS (SELECT 1 FROM sb_experiments WHERE file = ?)", file, file); err != nil {
		return err
	}
	if !s.location.IsServer() {
		return nil
	}
	return t.exec("INSERT INTO sb_removed VALUES (?) ON CONFLICT DO NOTHING", uid)
}
