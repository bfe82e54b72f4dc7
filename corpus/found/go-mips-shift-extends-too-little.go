// run

package main

var a int8 = 100
var b int8 = 1

func main() {
	if (a+a)>>b != -28 {
		panic("wrong")
	}
}
