// Fetch prints the page at a URL. Unlike busybox's wget, it checks certificates and honours NO_PROXY.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	reply, err := http.Get(os.Args[1])
	if err == nil {
		_, err = io.Copy(os.Stdout, reply.Body)
		reply.Body.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}
