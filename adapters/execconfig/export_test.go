package execconfig

// The parts of Watch that the tests try on more texts than files would allow.
var (
	CheckComplete  = (*Source).checkComplete
	SectionChanges = (*Source).sectionChanges
)

// ChangedKeys returns the keys of an executor that differ between two configs.
func ChangedKeys(name string, before, after *Source) ([]string, error) {
	was, err := before.settings(Schema{})
	if err != nil {
		return nil, err
	}
	is, err := after.settings(Schema{})
	return is[name].changed(was[name]), err
}
