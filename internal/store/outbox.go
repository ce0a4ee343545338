package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"steadybench/internal/result"
)

// deliveryPatience is how long a silent server may hold up a sweep.
const deliveryPatience = 20 * time.Second

// parcel is an experiment in an outbox.
type parcel struct {
	id      int64
	uid     text
	waiting bool // the server lacks some of it
}

func (t *transaction) parcels() ([]parcel, error) {
	var parcels []parcel
	var p parcel
	err := t.query(`SELECT id, uid, d.experiment IS NULL OR d.revision < e.revision
			OR d.executions < (SELECT count(*) FROM sb_executions WHERE experiment = e.id)
		FROM sb_experiments e LEFT JOIN sb_deliveries d ON d.experiment = e.id ORDER BY id`).each(
		func() error { parcels = append(parcels, p); return nil }, &p.id, &p.uid, &p.waiting)
	return parcels, err
}

// Deliver copies to the server what an outbox holds for it, from any sweep. On other stores it does
// nothing. It works after Ctrl-C too.
//
// Trouble with the server is a note, and the runs wait for the next delivery. Only before this
// process has begun or claimed an experiment is a lasting refusal, such as of the password, an error.
func (s *Store) Deliver(ctx context.Context) (result.Notes, error) {
	if !s.server.IsServer() {
		return nil, nil
	}
	notes, err := s.deliver(context.WithoutCancel(ctx))
	if f, ok := errors.AsType[*fault](err); !ok || f.location != s.server || isRefusal(err) && !s.hasClaims() {
		return notes, err
	}
	notes.Add(fmt.Sprintf("%v; runs are kept in %s, and go with the next `run`, or with `steadybench import` alone", err, s.location))
	return notes, nil
}

func (s *Store) hasClaims() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.claims) > 0
}

func (s *Store) deliver(ctx context.Context) (notes result.Notes, err error) {
	server, err := Open(ctx, s.server)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	server.db.patience = deliveryPatience
	var parcels []parcel
	if err := s.read(ctx, func(t *transaction) error { parcels, err = t.parcels(); return err }); err != nil {
		return nil, err
	}
	for _, p := range parcels {
		switch err := s.deliverParcel(ctx, server, p); {
		case errors.Is(err, errRemoved):
			if p.waiting {
				notes.Add(fmt.Sprintf("experiment @%.8s was removed from %s, so its later runs are not delivered", p.uid, s.server))
			}
			if err := s.discard(ctx, p.id); err != nil {
				return notes, err
			}
		case errors.Is(err, ErrNotFound): // another process has delivered and discarded it meanwhile
		case err != nil:
			return notes, err
		}
	}
	return notes, s.prune(ctx)
}

func (s *Store) deliverParcel(ctx context.Context, server *Store, p parcel) error {
	var removed, present bool
	err := server.read(ctx, func(t *transaction) error {
		return t.query("SELECT EXISTS (SELECT 1 FROM sb_removed WHERE uid = ?), EXISTS (SELECT 1 FROM sb_experiments WHERE uid = ?)",
			p.uid, p.uid).one(&removed, &present)
	})
	switch {
	case err != nil || present && !p.waiting:
		return err
	case removed && !present:
		return errRemoved
	}
	c := &copier{from: s, fromID: p.id, delivering: true}
	if err := server.write(ctx, c.copyTo); err != nil {
		return err
	}
	return s.write(ctx, func(t *transaction) error {
		return t.exec(`INSERT INTO sb_deliveries SELECT id, ?, ?, ? FROM sb_experiments WHERE id = ? ON CONFLICT (experiment)
			DO UPDATE SET server_id = excluded.server_id, revision = excluded.revision, executions = excluded.executions`,
			c.row.id, c.row.revision, len(c.executions), p.id)
	})
}

// prune discards what the server has and no --resume can want: the finished experiments that a later
// one of their suite has followed.
func (s *Store) prune(ctx context.Context) error {
	var spent []int64
	err := s.read(ctx, func(t *transaction) error {
		parcels, err := t.parcels()
		if err != nil {
			return err
		}
		rows, err := t.rows(Filter{})
		followed := map[text]bool{}
		for _, r := range rows {
			x, headerErr := r.experiment()
			waiting := slices.ContainsFunc(parcels, func(p parcel) bool { return p.id == r.id && p.waiting })
			if headerErr == nil && x.Finished && followed[r.suite] && !waiting {
				spent = append(spent, r.id)
			}
			followed[r.suite] = true
		}
		return err
	})
	for _, id := range spent {
		err = errors.Join(err, s.discard(ctx, id))
	}
	return err
}

// discard removes an experiment from the outbox unless a process, this one included, still uses it.
func (s *Store) discard(ctx context.Context, id int64) error {
	s.mu.Lock()
	ours := s.claims[id] != nil
	s.mu.Unlock()
	if ours {
		return nil
	}
	if err := s.Remove(ctx, id); !errors.Is(err, ErrClaimed) && !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

// PublicID returns the id by which users name an experiment of this store. For an outbox that is
// its id on the server, and 0 until it has been delivered.
func (s *Store) PublicID(ctx context.Context, id int64) (int64, error) {
	if !s.server.IsServer() {
		return id, nil
	}
	var serverID int64
	err := s.read(context.WithoutCancel(ctx), func(t *transaction) error {
		return t.query("SELECT coalesce(max(server_id), 0) FROM sb_deliveries WHERE experiment = ?", id).one(&serverID)
	})
	return serverID, err
}

// Undelivered counts the experiments of this checkout that the server at l does not have in full.
func Undelivered(ctx context.Context, l Location) (int, error) {
	if !l.IsServer() {
		return 0, nil
	}
	outbox, err := OpenToRead(ctx, l.outbox())
	if errors.Is(err, ErrNoStore) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer outbox.Close()
	var parcels []parcel
	err = outbox.read(ctx, func(t *transaction) error { parcels, err = t.parcels(); return err })
	return len(slices.DeleteFunc(parcels, func(p parcel) bool { return !p.waiting })), err
}
