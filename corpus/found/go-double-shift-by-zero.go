// run

package main

var a uint64 = 1
var b uint64

func main() {
	if (a>>((0-b)&63))|(b<<(b&63)) != 1 {
		panic("wrong")
	}
}
