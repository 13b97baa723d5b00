package report

import "testing"

func TestValuesReadAsMeasured(t *testing.T) {
	for _, tc := range [][2]string{
		{Count(1234567), "1,234,567"},
		{Rate(12345.6), "12,346/s"},
		{Rate(99.96), "100/s"},
		{Rate(0.00421), "0.00421/s"},
		{Growth(9.984), "+9.98/s"},
		{Growth(-1e-9), "0/s"},
		{Seconds(0.01234), "12.3 ms"},
		{Seconds(-0.0004), "-0.4 ms"},
		{Seconds(0.9996), "1 s"},
		{Seconds(30.0021), "30.002 s"},
		{Share(0.0388), "3.88%"},
		{Share(0.9999), ">99.9%"},
		{Share(1), "100%"},
		{Optional(nil, Count), "-"},
		{Optional(new(int64(0)), Count), "0"},
		{Plain("é\x1b[2J\n\u009b\u202e"), `é\x1b[2J\n\u009b\u202e`},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}
