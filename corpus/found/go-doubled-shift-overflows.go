// run

package main

var a int32 = 1

func main() {
	if (a+a)<<31 != 0 {
		panic("wrong")
	}
}
