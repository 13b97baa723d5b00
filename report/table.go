package report

import "slices"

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
	Cells []string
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
	return slices.ContainsFunc(r.Cells, func(cell string) bool { return cell != NotMeasured })
}

// row has a cell for each item; a nil item was not measured.
func row[T any](label string, items []*T, cell func(*T) string) Row {
	cells := make([]string, len(items))
	for i, item := range items {
		cells[i] = NotMeasured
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
