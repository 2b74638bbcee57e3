package sparksubmit

import (
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"bellows.dev/bellows/api/v1beta2"
	"bellows.dev/bellows/submit"
)

// parse reads a command line in a folder of the given files, which is also SPARK_CONF_DIR.
func parse(t *testing.T, line string, files map[string]string) (*v1beta2.SparkApplication, *Request, error) {
	t.Chdir(t.TempDir())
	t.Setenv("SPARK_CONF_DIR", ".")
	for variable := range fallbacks {
		t.Setenv(variable, files["$"+variable])
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	arguments := NewArguments()
	if err := arguments.Flags.Parse(strings.Fields(line)); err != nil {
		t.Fatal(err)
	}
	request, err := arguments.Request()
	if err != nil {
		return nil, nil, err
	}
	app, err := request.Application(arguments.Flags.Arg(0), nil)
	return app, request, err
}

func TestFlagsReachTheDriver(t *testing.T) {
	app, request, err := parse(t, `--master yarn --deploy-mode client --class com.example.Main --proxy-user etl --image apache/spark:4.0.1-java21 --queue root.ML
		--jars s3a://b/1.jar,s3a://b/2.jar --packages g:a:1 --exclude-packages g:b --repositories https://example.com/m2 --py-files s3a://b/p.zip --files s3a://b/f --archives s3a://b/e.tgz#env
		--driver-cores 2 --driver-memory 2G --driver-java-options -Da=b --driver-class-path /c --driver-default-class-path /d --driver-library-path /l
		--num-executors 5 --executor-cores 3 --executor-memory 4Gi --total-executor-cores 9 --supervise -c spark.x=a=b,c -c other=1
		-c spark.kubernetes.namespace=ns -c spark.kubernetes.context=prod -c spark.kubernetes.authenticate.submission.oauthToken=mine
		-c spark.kubernetes.executor.podTemplateFile=pod.yaml local:///app.jar`,
		map[string]string{"spark-defaults.conf": `spark.y "1"`, "pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {labels: {tier: 010}}\nspec: {containers: [{name: any, env: [{name: A, value: 1.0}]}]}"})
	if err != nil {
		t.Fatal(err)
	}
	run, err := submit.Render(app, submit.Options{})
	if err != nil {
		t.Fatal(err)
	}
	properties := "\n" + run.Properties.File()
	for want := range strings.FieldsSeq(`app.name=com.example.Main jars=s3a://b/1.jar,s3a://b/2.jar,local:///app.jar jars.packages=g:a:1 jars.excludes=g:b
		jars.repositories=https://example.com/m2 submit.pyFiles=s3a://b/p.zip files=s3a://b/f archives=s3a://b/e.tgz#env driver.cores=2 driver.memory=2G
		driver.extraJavaOptions=-Da=b driver.extraClassPath=/c driver.defaultExtraClassPath=/d driver.extraLibraryPath=/l executor.instances=5
		executor.cores=3 executor.memory=4096m x=a=b,c kubernetes.container.image=apache/spark:4.0.1-java21`) {
		if !strings.Contains(properties, "\nspark."+want+"\n") {
			t.Errorf("spark.%s is not in%s", want, properties)
		}
	}
	got := []string{app.GenerateName, app.Spec.SparkVersion, app.Spec.MainClass, app.Spec.ProxyUser, run.Gang.Queue, request.Namespace, request.Context,
		run.Executor.Labels["tier"], run.Executor.Spec.Containers[0].Env[0].Value}
	if diff := cmp.Diff([]string{"com-example-main-", "4.0.1", "com.example.Main", "etl", "ml", "ns", "prod", "010", "1.0"}, got); diff != "" {
		t.Error(diff)
	}
	for _, idle := range []string{`"other"`, "--master", "--deploy-mode", "--total-executor-cores", "--supervise", "oauthToken", "spark.y: the quotes"} {
		if !strings.Contains(strings.Join(request.Warnings, "\n"), idle) {
			t.Errorf("no warning of %s in %q", idle, request.Warnings)
		}
	}
}

func TestStrongerSourcesWin(t *testing.T) {
	files := map[string]string{
		"$SPARK_DRIVER_MEMORY": "variable", "$SPARK_EXECUTOR_MEMORY": "variable",
		"spark-defaults.conf": "spark.driver.memory defaults", "empty": "", "own": "spark.driver.memory own", "extra": "spark.driver.memory extra",
	}
	for flags, want := range map[string]string{
		"":                        "defaults",
		"--properties-file empty": "variable",
		"--properties-file empty --load-spark-defaults":             "defaults",
		"--properties-file own --load-spark-defaults":               "own",
		"--extra-properties-file extra --properties-file own":       "extra",
		"-c spark.driver.memory=conf --extra-properties-file extra": "conf",
		"--driver-memory flag -c spark.driver.memory=conf":          "flag",
	} {
		if app, _, err := parse(t, flags+" a.py", files); err != nil || app.Spec.SparkConf["spark.driver.memory"] != want {
			t.Errorf("%s: got %v, %v", flags, app, err)
		}
	}
}

func TestPropertiesFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "spark.a   one two  \n# spark.b=1\n! no\n\nspark.c : x,\\\n    y\nspark.d=${env:HOME} # \\u00e9é\nspark.e\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := map[string]string{"spark.a": "one two", "spark.c": "x,y", "spark.d": "${env:HOME} # éé", "spark.e": "", keyName: "a.py", keyInstances: "2"}
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), string(wide)} {
		app, _, err := parse(t, "--properties-file p a.py", map[string]string{"p": text})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, app.Spec.SparkConf); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestHowAPropertiesFileEnds(t *testing.T) {
	for text, value := range map[string]string{
		`spark.a end\`:           "end",
		`spark.a end\\`:          `end\`,
		"spark.a end\\\r\n":      "end",
		"spark.a e\\\r\n  nd":    "end",
		"\ufeffspark.a end\r\n ": "end",
	} {
		app, _, err := parse(t, "--properties-file p a.py", map[string]string{"p": text})
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if diff := cmp.Diff(map[string]string{"spark.a": value, keyName: "a.py", keyInstances: "2"}, app.Spec.SparkConf); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestAnyNameGivesAValidOne(t *testing.T) {
	for name, want := range map[string]string{"Daily Report (v2)": "daily-report-v2-", "日本": "spark-", "2024": "spark-2024-", strings.Repeat("abc ", 30): strings.Repeat("abc-", 10)} {
		if got := namePrefix(name); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestMasterMustBeTheKubeconfigsServer(t *testing.T) {
	for master, same := range map[string]bool{"https://example.com:443": true, "Example.com/": true, "example.com:6443": false, "http://example.com": false, "example.org": false} {
		if err := (&Request{server: master}).CheckServer("https://example.com"); (err == nil) != same {
			t.Errorf("%s: got %v", master, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for flags, want := range map[string]string{
		"--master local[2]":                            "not a Kubernetes cluster",
		"--remote sc://example.com":                    "--remote",
		"--deploy-mode both":                           "use cluster",
		"-c spark.a":                                   "has no value",
		"--proxy-user a --principal b":                 "exclude each other",
		"--properties-file absent":                     "absent: no such file",
		"--properties-file latin":                      `"spark.a" has a character that cannot be read`,
		"--properties-file split":                      `within the name "spark.jars"`,
		"--properties-file cut":                        `within the name "spark.jars"`,
		"-c spark.kubernetes.driver.podTemplateFile=t": "podTemplateFile: t: there is no pod",
	} {
		files := map[string]string{"latin": "spark.a=caf\xe9", "split": "spark.jars\\\n  a.jar\n", "cut": `spark.jars\`, "t": ""}
		if _, _, err := parse(t, flags+" a.py", files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
