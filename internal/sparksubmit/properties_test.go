package sparksubmit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func propertiesOf(t *testing.T, text string) (map[string]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spark-defaults.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadProperties(path)
}

func TestPropertiesAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		`spark.a end\`:           "end",
		`spark.a end\\`:          `end\`,
		"spark.a end\\\r\n":      "end",
		"spark.a e\\\r\n  nd":    "end",
		"\ufeffspark.a end\r\n ": "end",
	} {
		if read, err := propertiesOf(t, text); err != nil || len(read) != 1 || read["spark.a"] != want {
			t.Errorf("%q gives %q (%v), want %q", text, read, err, want)
		}
	}
}

func TestANameSplitOverLinesIsRefused(t *testing.T) {
	for _, text := range []string{"spark.jars\\\n  a.jar\n", `spark.jars\`} {
		if _, err := propertiesOf(t, text); err == nil || !strings.Contains(err.Error(), `within the name "spark.jars"`) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
