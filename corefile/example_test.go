package corefile_test

import (
	"fmt"
	"log"
	"net/netip"

	"github.com/clustercfg/clustercfg/corefile"
)

func Example() {
	f, err := corefile.Parse([]byte(`.:53 {
  errors # keep this
  forward . /etc/resolv.conf
}
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := f.SetStubZone("corp.example", "10.0.0.2"); err != nil {
		log.Fatal(err)
	}
	if err := f.AddHost(".", netip.MustParseAddr("10.0.0.7"), "git.example"); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", f.Bytes())
	// Output:
	// .:53 {
	//   errors # keep this
	//   hosts {
	//     10.0.0.7 git.example
	//     fallthrough
	//   }
	//   forward . /etc/resolv.conf
	// }
	//
	// corp.example:53 {
	//   errors
	//   cache 30
	//   forward . 10.0.0.2
	// }
}

func ExampleFile_Check() {
	f, err := corefile.Parse([]byte(`.:53 {
    cache 30s
    forward . 10.43.0.10
    {
        force_tcp
    }
}
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range f.Check(corefile.CheckOptions{CoreDNSVersion: "v1.11.4-eksbuild.2"}).Findings {
		fmt.Println(finding.Position, finding.Severity, finding.Message)
	}
	// Output:
	// 2:11 warning "30s" is read as a zone
	// 4:5 error { is not on the line of forward
}

func ExampleFile_Blocks() {
	f, err := corefile.RenderNodeLocal(corefile.IPVS, corefile.RenderNodeLocalOptions{
		ClusterDNS: []netip.Addr{netip.MustParseAddr("10.43.0.10"), netip.MustParseAddr("2001:db8:43::a")},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, block := range f.Blocks() {
		for _, forward := range block.Find("forward") {
			fmt.Println(block.Keys, forward.Args[1:], "at", forward.Position)
		}
	}
	// Output:
	// [cluster.local:53] [10.43.0.10] at 10:5
	// [in-addr.arpa:53] [10.43.0.10] at 23:5
	// [ip6.arpa:53] [10.43.0.10] at 35:5
	// [.:53] [/etc/resolv.conf] at 47:5
}

func ExampleRender() {
	f, err := corefile.Render([]corefile.Block{{
		Keys: []string{".:53"},
		Directives: []corefile.Directive{
			{Name: "log", Args: []string{".", `{remote} "{name}"`}},
			{Name: "forward", Args: []string{".", "10.0.0.2"}, Options: []corefile.Directive{{Name: "force_tcp"}}},
		},
	}}, corefile.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", f.Bytes())
	// Output:
	// .:53 {
	//     log . "{remote} \"{name}\""
	//     forward . 10.0.0.2 {
	//         force_tcp
	//     }
	// }
}

func ExampleTemplate() {
	tmpl, err := corefile.ParseTemplate(`.:53 {
    health {{ hostPort .ip 8080 }}
    forward . {{ split .upstreams }} {
        force_tcp
    }
}
`, corefile.ParseTemplateOptions{Name: "Corefile.tmpl"})
	if err != nil {
		log.Fatal(err)
	}
	f, err := tmpl.Render(map[string]string{"ip": "fd00::a", "upstreams": "10.43.0.10,2001:db8:43::a\n"}, corefile.CheckOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", f.Bytes())

	_, err = tmpl.Render(map[string]string{"ip": "fd00::a", "upstreams": ""}, corefile.CheckOptions{})
	fmt.Println(err)
	// Output:
	// .:53 {
	//     health [fd00::a]:8080
	//     forward . 10.43.0.10 2001:db8:43::a {
	//         force_tcp
	//     }
	// }
	// Corefile.tmpl:3:18: split .upstreams: the value is empty (supply it, or put the line inside {{ if }} or {{ with }})
}

func ExampleFile_Migrate() {
	f, err := corefile.Parse([]byte(`.:53 {
    kubernetes cluster.local {
        pods insecure
        upstream
    }
    proxy . /etc/resolv.conf # the node's resolvers
}
`))
	if err != nil {
		panic(err)
	}
	if _, err := f.Migrate("registry.k8s.io/coredns/coredns:v1.11.4"); err != nil {
		panic(err)
	}
	fmt.Print(string(f.Bytes()))
	// Output:
	// .:53 {
	//     kubernetes cluster.local {
	//         pods insecure
	//     }
	//     forward . /etc/resolv.conf # the node's resolvers
	// }
}

func ExampleFile_Check_skipped() {
	text := []byte(".:53 {\n    cache 5m\n    forward . /etc/resolv.conf\n}\n")
	f, err := corefile.Parse(text)
	if err != nil {
		panic(err)
	}
	report := f.Check(corefile.CheckOptions{CoreDNSVersion: "1.11.4"})
	for _, finding := range report.Findings {
		fmt.Println(finding.Position, finding.Rule, "-", finding.Fixes[0].Message)
	}
	for _, skip := range report.Skipped {
		fmt.Println("not checked:", skip)
	}
	// Output:
	// 2:11 corefile/suspicious-zone - change "5m" to 300
	// not checked: 3:15: the name servers in a resolv.conf: the file was not given
}
