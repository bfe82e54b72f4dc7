// mica-fuzz 0.3.0, from seed 221803075073276

package main

import (
	"math"
	"os"
	"strconv"
)

var a uint8

func f() {
	var b uint8
	if a == 0 {
		b = uint8(int64(math.RoundToEven(float64(a))))
	}
	puti(0)
	puti(int64(b))
}

func body() {
	f()
}

func make_run(number int32) {
	body()
	puts("<end>")
	puts("\n")
}

func main() {
	for Run := int32(0); Run < 1; Run++ {
		attempt(make_run, Run)
	}
}

var out []byte

func flush() { os.Stdout.Write(out); out = out[:0] }

//go:noinline
func puts(s string) {
	if out = append(out, s...); len(out) > 1<<16 {
		flush()
	}
}

//go:noinline
func puti(n int64) { puts(strconv.FormatInt(n, 10)) }

func attempt(run func(int32), number int32) {
	run(number)
	flush()
}
