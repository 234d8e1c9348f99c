//go:build unix

// Command bench measures stickbreak's speed and accuracy, beside each peer that is
// installed. Run it from the top of the repository; docs/benchmarks.md has its results.
//
//	go run ./bench [flags] [section...]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
)

type section struct {
	name string
	run  func(*session)
}

var sections = []section{
	{"convergence", (*session).convergence},
	{"hard", (*session).hard},
	{"million", (*session).million},
	{"wide", (*session).wide},
	{"portable", (*session).portable},
	{"angles", (*session).angles},
	{"gaussians", (*session).gaussians},
	{"sweeps", (*session).sweeps},
	{"ablation", (*session).ablation},
	{"coverage", (*session).coverage},
	{"labelled", (*session).labelled},
	{"modes", (*session).modes},
	{"tails", (*session).tails},
	{"groups", (*session).groups},
	{"gaps", (*session).gaps},
	{"packages", (*session).packages},
	{"heldout", (*session).heldOut},
}

// A session holds the settings, and a scratch folder with the built program.
type session struct {
	dir, data               string
	rscript, nimble, python string
	seeds                   int
}

func main() {
	log.SetFlags(0)
	var s session
	flag.StringVar(&s.data, "data", "../shared/data", "folder of the real data sets")
	flag.StringVar(&s.rscript, "rscript", "Rscript", "the Rscript that has posterior, and any of BNPmix, rjags and mclust")
	flag.StringVar(&s.nimble, "nimble", "Rscript", "the Rscript that has nimble")
	flag.StringVar(&s.python, "python", "python3", "the Python that has scikit-learn and pandas")
	flag.IntVar(&s.seeds, "seeds", 3, "runs of each sampler")
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(sections, func(e section) bool { return e.name == name }) {
			log.Fatalf("there is no section %q: see docs/benchmarks.md", name)
		}
	}
	s.dir = must(os.MkdirTemp("", "stickbreak-bench"))
	defer os.RemoveAll(s.dir)
	command("go", "build", "-o", s.path("stickbreak"), "./cmd/stickbreak")
	for _, e := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), e.name) {
			fmt.Printf("\n== %s\n", e.name)
			e.run(&s)
		}
	}
}

func (s *session) path(name string) string { return filepath.Join(s.dir, name) }

// real returns the path of a real data set, or says that it is absent.
func (s *session) real(name string) (string, bool) {
	path := filepath.Join(s.data, name)
	if _, err := os.Stat(path); err != nil {
		fmt.Printf("%s: absent\n", path)
		return "", false
	}
	return path, true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
