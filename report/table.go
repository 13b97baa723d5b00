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
