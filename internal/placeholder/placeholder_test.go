package placeholder

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIn(t *testing.T) {
	for _, text := range []string{"${A}", "v${A:=1}.0", "$IP:6443", "$(POD_IP)", "{{ ds.meta_data.hostname }}", "{% if a %}", "<%= @ip %>", "%{CLUSTER_DNS}%"} {
		assert.True(t, In(text), text)
	}
	for _, text := range []string{"", "api.example.com", "^a$", "$1", "{a}", "${", "}} {{", "memory.available<5%"} {
		assert.False(t, In(text), text)
	}
}
