package execconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"
)

// Aliases let a small file stand for a huge one.
const (
	maxWeight = 4 * maxSize
	maxHeight = 100
)

// parseYAML works from the syntax tree. Decoding to a map, as koanf's parser
// does, would drop the line numbers, read 010 as 8 and the key 1.10 as 1.1, and
// take time with the square of the number of keys.
func parseYAML(data []byte) (root *node, sealed bool, err error) {
	root, sealed = new(node), bytes.HasSuffix(bytes.TrimSpace(data), []byte("\n..."))
	for decoder := yaml.NewDecoder(bytes.NewReader(respellJSON(data))); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, sealed, nil
		} else if err != nil {
			return nil, false, fmt.Errorf("%w; it must be YAML or JSON alone: indent and follow each colon with plain spaces, not tabs, and begin comments with #", err)
		}
		top := document.Content[0]
		next, err := converter{}.convert(top)
		switch {
		case err != nil:
			return nil, false, err
		case next.kind == empty:
		case root.kind != empty:
			return nil, false, fmt.Errorf("line %d: a second document; remove the \"---\" before it", top.Line)
		default:
			root, sealed = next, sealed || top.Style&yaml.FlowStyle != 0
		}
	}
}

// converter remembers the finished nodes that have anchors.
type converter map[*yaml.Node]*node

func (c converter) convert(from *yaml.Node) (*node, error) {
	if from.Kind == yaml.AliasNode {
		if c[from.Alias] == nil {
			return nil, fmt.Errorf("line %d: alias %s must refer to an earlier, finished value", from.Line, quote(from.Value))
		}
		return c[from.Alias], nil
	}
	n := &node{line: from.Line}
	children := make([]*node, len(from.Content))
	for i, content := range from.Content {
		child, err := c.convert(content)
		if err != nil {
			return nil, err
		}
		children[i] = child
		n.weight, n.height = n.weight+child.weight, max(n.height, child.height+1)
		if n.weight > maxWeight || n.height > maxHeight {
			return nil, fmt.Errorf("line %d: past the limits of %d levels and, with aliases expanded, %d bytes", from.Line, maxHeight, maxWeight)
		}
	}
	switch {
	case from.Kind == yaml.SequenceNode:
		n.kind, n.items = list, children
	case from.Kind == yaml.MappingNode:
		if err := n.setEntries(from.Content, children); err != nil {
			return nil, err
		}
	case from.ShortTag() != "!!null":
		n = textNode(from.Value, from.Line)
	}
	n.weight += len(from.Value) + 1
	if from.Anchor != "" {
		c[from], n.anchored = n, true
	}
	return n, nil
}

// setEntries takes keys and values in turn, as written and as converted.
func (n *node) setEntries(written []*yaml.Node, converted []*node) error {
	n.kind = mapping
	var merged []*node
	for i := 0; i < len(written); i += 2 {
		key, value := written[i], converted[i+1]
		switch {
		case key.Kind == yaml.AliasNode:
			n.entries = append(n.entries, entry{key: converted[i].text, line: key.Line, value: value})
		case key.ShortTag() != "!!merge":
			n.entries = append(n.entries, entry{key: key.Value, line: key.Line, value: value})
		case value.kind == list:
			merged = append(merged, value.items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, group := range merged {
		if group.kind != mapping {
			return fmt.Errorf("line %d: \"<<\" takes a group of keys, or a list of them", n.line)
		}
		for _, e := range group.entries {
			e.inherited = true
			n.entries = append(n.entries, e)
		}
	}
	return nil
}
