// A build has no network. After adding a module, run `go mod vendor`, and upload the vendor folder.
module bot

go 1.22
