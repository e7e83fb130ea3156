export GOTOOLCHAIN := go1.27.5
export GOEXPERIMENT := simd
export GOMLX_NO_AUTO_INSTALL := 1

.PHONY: lab setup test bench bin/recnb

lab setup: bin/recnb
	bin/recnb $@ $(ARGS)

test: bin/recnb
	bin/recnb setup
	go test -timeout 20m $(ARGS) ./...

bench: bin/recnb
	bin/recnb setup
	go run ./bench $(ARGS)

bin/recnb:
	go build -buildvcs=false -o $@ ./cmd/recnb
