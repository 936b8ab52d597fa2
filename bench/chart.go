package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's measures, in pixels, and its colours.
const (
	chartWidth, plotLeft, plotWidth = 960, 430, 460
	plotTop, barHeight, rowHeight   = 76, 12, 34

	metColour, shortColour, inkColour = "#1f77b4", "#e07b1a", "#1f2328"
)

// A canvas collects SVG elements. Its x axis is the logarithm of a ratio, so
// that twice as fast and twice as slow are equally long.
type canvas struct {
	svg       strings.Builder
	low, high float64 // the powers of two at the ends of the axis
}

func (c *canvas) x(ratio float64) float64 {
	power := min(max(math.Log2(ratio), c.low), c.high)
	return plotLeft + plotWidth*(power-c.low)/(c.high-c.low)
}

func (c *canvas) rect(x1, x2, y, height float64, colour string) {
	fmt.Fprintf(&c.svg, "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n", min(x1, x2), y, math.Abs(x2-x1), height, colour)
}

func (c *canvas) text(x, y float64, size int, anchor, text string) {
	fmt.Fprintf(&c.svg, "<text x='%.1f' y='%.1f' font-size='%d' text-anchor='%s'>%s</text>\n", x, y, size, anchor, html.EscapeString(text))
}

// chart draws a bar for each outcome, and a mark at each row's target.
func chart(outcomes []outcome, caption string) string {
	kinds := len(contextKinds())
	c := &canvas{low: -1, high: 2}
	verdicts := make([]verdict, len(outcomes))
	for i, o := range outcomes {
		verdicts[i], _ = o.judge()
		// Past these bounds a bar is cut, so that one row cannot flatten the rest.
		c.low = max(-4, min(c.low, math.Floor(math.Log2(verdicts[i].ratio))))
		c.high = min(5, max(c.high, math.Ceil(math.Log2(max(verdicts[i].ratio, o.row.target.ratio)))))
	}
	bottom := float64(plotTop + rowHeight*len(outcomes)/kinds)

	fmt.Fprintf(&c.svg, "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%g' viewBox='0 0 %[1]d %[2]g' font-family='sans-serif' fill='%s'>\n",
		chartWidth, bottom+32, inkColour)
	c.rect(0, chartWidth, 0, bottom+32, "#fff")
	c.legend()
	c.text(16, bottom+20, 11, "start", caption)
	for power := c.low; power <= c.high; power++ {
		ratio := math.Exp2(power)
		c.rect(c.x(ratio)-0.5, c.x(ratio)+0.5, plotTop-4, bottom-plotTop, "#d0d7de")
		c.text(c.x(ratio), plotTop-10, 11, "middle", fmt.Sprintf("%.3gx", ratio))
	}
	for i, o := range outcomes {
		y := float64(plotTop + rowHeight*(i/kinds) + (barHeight+1)*(i%kinds))
		if i%kinds == 0 {
			c.text(16, y+17, 13, "start", o.row.name)
		}
		c.bar(y, verdicts[i], o.row.target.ratio)
	}
	return c.svg.String() + "</svg>\n"
}

func (c *canvas) legend() {
	c.text(16, 24, 15, "start", "How many times as fast Heddle is as what each row compares it with")
	c.text(16, 44, 11, "start", "Upper bar: background context. Lower bar: request context.")
	for i, key := range []struct {
		width        float64
		colour, text string
	}{{12, metColour, "met"}, {12, shortColour, "short"}, {2, inkColour, "target"}} {
		x := float64(plotLeft + 80*i)
		c.rect(x, x+key.width, 34, barHeight, key.colour)
		c.text(x+key.width+6, 44, 11, "start", key.text)
	}
}

func (c *canvas) bar(y float64, v verdict, target float64) {
	colour := shortColour
	if v.word == "met" {
		colour = metColour
	}
	c.text(plotLeft-12, y+10, 10, "end", "vs "+v.against)
	c.rect(c.x(1), c.x(v.ratio), y, barHeight, colour)
	c.rect(c.x(target)-1, c.x(target)+1, y-1, barHeight+2, inkColour)
	c.text(c.x(max(1, v.ratio, target))+6, y+10, 11, "start", times(v.ratio))
}
