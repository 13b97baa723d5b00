//go:build unix

package cli

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// manualPage is what the tests need of a Markdown file.
type manualPage struct {
	path    string
	blocks  []fencedBlock
	spans   []string // inline code
	links   []string
	anchors []string
}

type fencedBlock struct {
	line           int
	language, text string
}

// readManual returns the README first.
func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages in docs: %v", err)
	}
	reference, err := filepath.Glob("../../docs/reference/*.md")
	if err != nil || len(reference) == 0 {
		t.Fatalf("no pages in docs/reference: %v", err)
	}
	for _, path := range slices.Concat([]string{"../../README.md", "../../CHANGELOG.md"}, paths, reference) {
		page, err := readPage(path)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, page)
	}
	return pages
}

func readPage(path string) (manualPage, error) {
	page := manualPage{path: path}
	source, err := os.ReadFile(path)
	if err != nil {
		return page, err
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	err = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			line := bytes.Count(source[:node.Lines().At(0).Start], []byte("\n"))
			page.blocks = append(page.blocks, fencedBlock{line, string(node.Language(source)), string(node.Lines().Value(source))})
		case *ast.CodeSpan:
			page.spans = append(page.spans, textOf(node, source))
		case *ast.Link:
			page.links = append(page.links, string(node.Destination))
		case *ast.Image:
			page.links = append(page.links, string(node.Destination))
		case *ast.Heading:
			page.anchors = append(page.anchors, anchorOf(textOf(node, source)))
		}
		return ast.WalkContinue, nil
	})
	return page, err
}

func textOf(node ast.Node, source []byte) (all string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Segment.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all += textOf(child, source)
	}
	return all
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

// anchorOf follows GitHub's rule.
func anchorOf(heading string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

// follow returns the file that a link leads to, or "" for one that leaves the repository.
func (p manualPage) follow(link string) (string, error) {
	address, err := url.Parse(link)
	if err != nil || address.IsAbs() {
		return "", err
	}
	path := p.path
	if address.Path != "" {
		path = filepath.Join(filepath.Dir(p.path), address.Path)
	}
	if _, err := os.Stat(path); err != nil || address.Fragment == "" {
		return path, err
	}
	target, err := readPage(path)
	if err == nil && !slices.Contains(target.anchors, address.Fragment) {
		err = fmt.Errorf("%s has no heading #%s; it has %v", path, address.Fragment, target.anchors)
	}
	return path, err
}
