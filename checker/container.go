package checker

// A container is one row of the table of things that hold documents. Its functions
// make a document for each text or mapping inside, with [document.holding] or
// [document.at], and pass it to [run.search]. So containers nest freely. Every field
// is optional.
type container struct {
	// marks are as for a format. A container needs none for a document that it holds
	// in plain text, since that has the marks of its format.
	marks []string

	// inText is offered each text before any format is. If it takes the text, what it
	// has found is all that there is.
	inText func(*run, *document) (found []*document, taken bool)
	// inMalformed is like inText, for a YAML document that does not parse. The
	// document's err says why.
	inMalformed func(*run, *document) (found []*document, taken bool)
	// inObject is offered each YAML document and mapping, whether or not a format has
	// recognised it.
	inObject func(*run, *document) []*document
}

// containers returns the table. The first row that takes a text gets it.
func containers() []container { return containerTable }

var containerTable []container

// The rows' functions refer to the table, so a plain initialiser would be a cycle.
func init() {
	containerTable = []container{
		templateContainer(),
		standInContainer(),
		scriptContainer(),
		largeStreamContainer(),
		listContainer(),
		configMapContainer(),
		valuesContainer(),
		unnamedTemplateContainer(), // It takes only what no other row does.
	}
}
