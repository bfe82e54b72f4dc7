// compile

package main

var a int64

func main() {
	if int32(a<<56)>>8 != 0 {
		panic("wrong")
	}
}
