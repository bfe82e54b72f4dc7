// compile

package main

var a int32

func main() {
	goto l2
l:
	if a == 0 {
		goto l
	}
l2:
}
