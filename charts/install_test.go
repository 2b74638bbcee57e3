package charts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

const (
	asDriver   = " --as=system:serviceaccount:default:spark"
	asOperator = " --as=system:serviceaccount:bellows:bellows-operator"
)

func TestUpgradeUninstallAndInstallAgain(t *testing.T) {
	withCluster(t, func(c cluster) {
		c.empty()
		c.run("kubectl apply -f chart/crds")
		c.run("helm install bellows first-chart -n bellows --create-namespace --set image.repository=bellows,operator.metrics=true")
		c.run("kubectl apply -f examples/pi.yaml")
		// A driver's token is valid only for the account of the same UID.
		const records = "kubectl get sparkapplication/pi serviceaccount/spark -o jsonpath={.items[*].metadata.uid}"
		before := c.run(records)
		checkDrivers := func() {
			t.Helper()
			c.expect(records, before)
			c.expect("kubectl auth can-i create pods"+asDriver, "yes")
		}

		// The first chart's values lack every key that was added since.
		c.run("kubectl apply --server-side --force-conflicts -f chart/crds")
		c.run("helm upgrade bellows chart -n bellows --reuse-values --set-string image.tag=1.1")
		checkDrivers()
		reused := c.run("helm get manifest bellows -n bellows")
		fresh := c.run("helm template bellows chart -n bellows --set image.repository=bellows,operator.metrics=true,operator.replicas=1 --set-string image.tag=1.1")
		if diff := cmp.Diff(strings.Fields(fresh), strings.Fields(reused)); diff != "" {
			t.Errorf("a value that is absent does not act as its default: %s", diff)
		}

		c.run("kubectl create namespace elsewhere")
		c.expect("kubectl auth can-i create pods -n elsewhere"+asOperator, "yes")
		c.run("helm upgrade bellows chart -n bellows --reuse-values --set operator.replicas=2,operator.watchedNamespaces={default},operator.dashboard.enabled=true,operator.ui.ingress.className=nginx")
		checkDrivers()
		c.run("kubectl get -n bellows poddisruptionbudget/bellows-operator configmap/bellows-dashboard")
		c.expect("kubectl auth can-i create pods -n elsewhere"+asOperator, "no")
		c.expect("kubectl auth can-i create pods -n default"+asOperator, "yes")

		c.run("helm uninstall bellows -n bellows")
		checkDrivers()
		c.run("kubectl get -f chart/crds")
		c.expect("kubectl get deployments,daemonsets,clusterrolebindings -A -l app.kubernetes.io/name=bellows -o name", "")

		c.run("helm install bellows chart -n bellows --set image.repository=bellows")
		checkDrivers()
		c.expect("kubectl get deployment bellows-operator -n bellows -o jsonpath={.spec.replicas}", "2")
	})
}

func TestKustomizeInstallsWhatTheChartDoes(t *testing.T) {
	withCluster(t, func(c cluster) {
		c.empty()
		const overlay = "resources: [config]\nimages: [{name: bellows, newName: registry.example/bellows, newTag: '1.0'}]\n"
		if err := os.WriteFile(filepath.Join(c.folder, "kustomization.yaml"), []byte(overlay), 0o600); err != nil {
			t.Fatal(err)
		}
		// Client-side, which keeps each object in an annotation of bounded size.
		c.run("kubectl apply -k .")
		c.run("kubectl wait --for=condition=Established -f chart/crds")
		c.run("kubectl apply -f examples/pi.yaml")
		c.expect("kubectl get deployment/bellows-operator daemonset/bellows-agent -n bellows -o jsonpath={..image},{..env[?(@.name=='IMAGE')].value},{.items[0]..args[0]}",
			"registry.example/bellows:1.0 registry.example/bellows:1.0,registry.example/bellows:1.0,--image=$(IMAGE)")
		c.expect("kubectl auth can-i create pods"+asOperator, "yes")
		c.expect("kubectl auth can-i create pods"+asDriver, "yes")

		generated, err := os.ReadFile(filepath.Join(c.folder, "config", "bellows.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		rendered := strings.ReplaceAll(c.run("helm template bellows chart -n bellows --set image.repository=bellows,image.tag=latest"), "managed-by: Helm", "managed-by: kustomize")
		if diff := cmp.Diff(documents(t, rendered), documents(t, string(generated))); diff != "" {
			t.Errorf("config/ is out of date: run make generate: %s", diff)
		}
	})
}

func documents(t *testing.T, manifests string) (all []any) {
	t.Helper()
	for text := range strings.SplitSeq(manifests, "\n---\n") {
		var document any
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			t.Fatal(err)
		}
		if document != nil {
			all = append(all, document)
		}
	}
	return all
}
