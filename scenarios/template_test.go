package scenarios

import (
	"testing"
	"time"
)

var someFill = &Fill{ID: "ID", UUID: "U", N: 7, Now: time.Date(2026, 1, 2, 4, 4, 5, 60_900_000, time.FixedZone("", 3600))}

func filled(t *Template) string { return string(t.Append(nil, someFill)) }

func TestTemplatesAreFilledWithoutAllocating(t *testing.T) {
	for text, want := range map[string]string{
		"${id}${n} ${uuid} ${now}": "ID7 U 2026-01-02T03:04:05.060Z",
		"$${id} $${x $ {} ${id}$":  "${id} ${x $ {} ID$",
		"":                         "",
	} {
		template, err := ParseTemplate(text)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, filled(template), want)
		buffer := make([]byte, 0, 100)
		equal(t, testing.AllocsPerRun(10, func() { template.Append(buffer, someFill) }), 0.0)
	}
}

func TestAMessageIsReadFromItsKeys(t *testing.T) {
	p := mustServe(t, served+`    template_file: bom.json
    malformed: {share: 0.5%}
    properties: {content_type: a/b, content_encoding: e, message_id: "${uuid}", correlation_id: c, reply_to: r, type: t, app_id: 1}
    headers: {id: "${x}-${id}", other: "${x} $${x}", escaped: "$${id}", n: 1, timelimit: [null, 2.0, "3"]}
`).Publishers[0]
	equal(t, []any{filled(p.Template), p.Size, p.Template.Uses("id"), p.Template.Uses("uuid")}, []any{`{"o": "ID"}`, []int{14}, true, false})
	equal(t, []any{p.Malformed.Share, filled(p.Malformed.Template)}, []any{0.005, "not json ID"})
	var properties []string
	for _, one := range []*Template{p.Properties.ContentType, p.Properties.ContentEncoding, p.Properties.MessageID, p.Properties.CorrelationID, p.Properties.ReplyTo, p.Properties.Type, p.Properties.AppID} {
		properties = append(properties, filled(one))
	}
	equal(t, properties, []string{"a/b", "e", "U", "c", "r", "t", "1"})
	equal(t, []any{len(p.HeaderTemplates), filled(p.HeaderTemplates["id"]), filled(p.HeaderTemplates["escaped"])}, []any{2, "${x}-ID", "${id}"})
	equal(t, p.Headers, Table{"id": "${x}-${id}", "other": "${x} $${x}", "escaped": "$${id}", "n": int64(1), "timelimit": []any{nil, 2.0, "3"}})
}

func TestTokensAreUsedOnlyWhereSomethingIsFilledIn(t *testing.T) {
	equal(t, mustServe(t, served).UsesTokens(), true)
	for set, want := range map[string]bool{
		"template=a": true, `template="a\n  b \n"`: true, "malformed.share=1%": true, "headers.a=${n}": true, "properties.type=${now}": true,
		"malformed.share=0": false, "headers.a=${x}": false, "properties.type=a": false,
	} {
		if got := mustServe(t, orders, "publishers.shop."+set).UsesTokens(); got != want {
			t.Errorf("%s: got %t", set, got)
		}
	}
}
