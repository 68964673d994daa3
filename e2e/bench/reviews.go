package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/mattn/go-sqlite3"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

const commentsPerReview = 20

// reviews times calls as a window makes them, from the dial to the decoded answer.
func (b *bench) reviews() {
	const callsPerRound = 20
	defer b.unwind(len(b.cleanups))
	repo := harness.NewRepo(b).Write("a.go", harness.Lines("line %d", 1, 500)).Commit("base").
		Branch("feature").Write("a.go", harness.Lines("line %d", 1, 600)).Commit("head")
	small, large := b.storeOf(repo, 10), b.storeOf(repo, 10_000)

	m := medians(b.rounds*callsPerRound, []func() float64{timed(large.open), timed(small.open)})
	printRatio("open a review, among 10,000", m[0], m[1], "ms", "among 10", 2)

	bare := b.sqlite(filepath.Join(small.home.Dir, "bare.sqlite"))
	b.execute(bare, `CREATE TABLE comments (body TEXT)`)
	commit := func() { b.execute(bare, `INSERT INTO comments VALUES (?)`, commentBody) }
	m = medians(b.rounds*callsPerRound, []func() float64{timed(small.comment), timed(commit)})
	printRatio("save a comment", m[0], m[1], "ms", "a bare durable commit", 2)
}

func timed(f func()) func() float64 {
	return func() float64 {
		start := time.Now()
		f()
		return milliseconds(time.Since(start))
	}
}

var commentBody = strings.Repeat("Is this cancelled? ", 10)

// A store is a home whose services are running, and one review in it.
type store struct {
	*bench
	home    *harness.Home
	client  *wire.Client
	subject api.Subject
}

// storeOf writes one review through cb, and copies it until there are n, spread over a hundredth as many repositories.
func (b *bench) storeOf(repo *harness.Repo, n int) *store {
	s := &store{bench: b, home: harness.NewHome(b)}
	var health api.StoreHealth
	b.check(json.Unmarshal([]byte(s.home.Output("cb", "review", "status")), &health))
	build.ID = s.home.Status().Build // the services answer only their own build
	s.client = &wire.Client{Dial: profile.Profile{Run: filepath.Join(s.home.Dir, "data", "run")}.Dial}
	var err error
	s.subject, err = api.GitOpen.Call(context.Background(), s.client, api.OpenParams{Repo: api.Path(repo.Dir)})
	b.check(err)
	for range commentsPerReview {
		s.comment()
	}
	s.home.Output("cb", "stop")

	db := b.sqlite(string(health.Path))
	for _, table := range [][2]string{
		{"reviews", `id = id || n, root = printf('%040d', n / 100), head_commit = printf('%040d', n), location = '/src/' || (n / 100),
			change_key = iif(n % 100, 'ref:' || n, change_key), status = 'submitted', submitted = created`},
		{"threads", `id = id || n, review = review || n`},
		{"entries", `seq = NULL, id = id || n, thread = thread || n, review = review || n, posted = created`},
		{"writes", `rev = NULL, id = id || n, review = review || n`},
	} {
		b.execute(db, fmt.Sprintf(`CREATE TEMP TABLE copies AS
			WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < %d) SELECT * FROM numbers, %s;
			UPDATE copies SET %s; ALTER TABLE copies DROP COLUMN n; INSERT INTO %[2]s SELECT * FROM copies; DROP TABLE copies`,
			n, table[0], table[1]))
	}
	b.check(db.Close())

	// The lease keeps the supervisor while the other store is filled. The status waits for the check of the changed file.
	s.home.Output("cb", "review", "status")
	ctx, release := context.WithCancel(context.Background())
	b.Cleanup(release)
	go func() {
		_, _ = api.TakeLease.Call(ctx, s.client, api.Lease{Kind: "command", Title: "bench"}, func(wire.None) error { return nil })
	}()
	return s
}

func (s *store) comment() {
	_, err := api.StoreComment.Call(context.Background(), s.client, api.CommentParams{
		Write: api.Write{ID: api.NewID(), Subject: s.subject}, Anchor: api.Anchor{Path: "a.go", Line: 550}, Content: api.Content{Body: commentBody},
	})
	s.check(err)
}

func (s *store) open() {
	state, err := api.ReadReview(context.Background(), s.client, api.WatchParams{Subject: s.subject})
	if s.check(err); len(state.Threads) != commentsPerReview {
		s.Fatalf("the review has %d threads: %+v", len(state.Threads), state.Store)
	}
}

// sqlite opens a file as durably as the store does.
func (b *bench) sqlite(path string) *sql.DB {
	db, err := sql.Open("sqlite3", path+"?_journal_mode=WAL&_synchronous=FULL")
	b.check(err)
	b.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	b.execute(db, `PRAGMA fullfsync = ON`)
	return db
}

func (b *bench) execute(db *sql.DB, statements string, args ...any) {
	_, err := db.Exec(statements, args...)
	b.check(err)
}
