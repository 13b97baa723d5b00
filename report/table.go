package report

import (
	"cmp"
	"maps"
	"slices"

	"dlxbench/result"
)

// Table sets runs side by side, a column for each. Its text is not yet escaped for any medium.
type Table struct {
	Columns  []string
	Sections []Section
}

// Section is a group of rows under one title.
type Section struct {
	Title string
	Rows  []Row
	Note  string // what the rows leave out
}

// Row is one measurement, with a cell for each column.
type Row struct {
	Label string
	Cells []Cell
}

// Slice keeps the columns from i up to j, and the sections that measured something in them.
func (t Table) Slice(i, j int) Table {
	part := Table{Columns: t.Columns[i:j]}
	for _, section := range t.Sections {
		rows := make([]Row, len(section.Rows))
		for n, row := range section.Rows {
			rows[n] = Row{row.Label, row.Cells[i:j]}
		}
		if section.Rows = rows; slices.ContainsFunc(rows, Row.measured) {
			part.Sections = append(part.Sections, section)
		}
	}
	return part
}

func (r Row) measured() bool {
	return slices.ContainsFunc(r.Cells, func(cell Cell) bool { return cell.Text != NotMeasured })
}

// row has a cell for each item; a nil item was not measured.
func row[T any](label string, items []*T, text func(*T) string) Row {
	return tonedRow(label, items, func(item *T) Cell { return Cell{Text: text(item)} })
}

func tonedRow[T any](label string, items []*T, cell func(*T) Cell) Row {
	cells := make([]Cell, len(items))
	for i, item := range items {
		cells[i].Text = NotMeasured
		if item != nil {
			cells[i] = cell(item)
		}
	}
	return Row{label, cells}
}

// pick takes a part of each item, or nil where there is no item.
func pick[T, Part any](items []*T, part func(*T) *Part) []*Part {
	parts := make([]*Part, len(items))
	for i, item := range items {
		if item != nil {
			parts[i] = part(item)
		}
	}
	return parts
}

// only puts nil in place of the items that fail the test.
func only[T any](items []*T, test func(*T) bool) []*T {
	return pick(items, func(item *T) *T {
		if !test(item) {
			return nil
		}
		return item
	})
}

// sideBySide gives each run a column, and leaves out the sections that measured nothing.
func (labels Labels) sideBySide(runs []*result.Run, sections []Section) Table {
	return Table{labels.of(runs), sections}.Slice(0, len(runs))
}

// turned puts measurements on their side, into a row for each label. One that has no figure is left out.
func turned(labels []string, measures ...Row) (table Table) {
	var section Section
	for _, label := range labels {
		section.Rows = append(section.Rows, Row{Label: label})
	}
	for _, column := range whereMeasured(measures...) {
		table.Columns = append(table.Columns, column.Label)
		for i, cell := range column.Cells {
			section.Rows[i].Cells = append(section.Rows[i].Cells, cell)
		}
	}
	table.Sections = []Section{section}
	return table
}

// Highest keeps the n items with the highest scores, in their order. The earlier wins a tie.
func Highest[T comparable, S cmp.Ordered](items []T, n int, score func(T) S) []T {
	return foremost(items, n, func(a, b T) int { return cmp.Compare(score(b), score(a)) })
}

func foremost[T comparable](items []T, n int, compare func(a, b T) int) []T {
	kept := slices.SortedStableFunc(slices.Values(items), compare)[:min(n, len(items))]
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !slices.Contains(kept, item) })
}

// namesIn sorts the keys that a map has in any of the items.
func namesIn[T, V any](items []T, of func(T) map[string]V) []string {
	all := map[string]V{}
	for _, item := range items {
		maps.Copy(all, of(item))
	}
	return slices.Sorted(maps.Keys(all))
}

// whereMeasured leaves out the rows that no run has a figure for.
func whereMeasured(rows ...Row) []Row {
	return slices.DeleteFunc(rows, func(r Row) bool { return !r.measured() })
}
