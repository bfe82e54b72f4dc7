// run

package main

var a [20]int32
var b = [64]int32{8: 1}
var c [16]uint8
var k uint16

func main() {
	var x [20]int32
	var y [64]int32
	var z [16]uint8
	x = a
	y = b
	x[k] = y[0]
	a = x
	c = z
	if a[8] != 0 {
		panic("wrong")
	}
}
