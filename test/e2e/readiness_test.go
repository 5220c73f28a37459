//go:build e2e

package e2e

import "fmt"

// No controller gives a ConfigMap, or a part, a Ready condition.
func aConfigMapNeedsNoReadinessCheck(s *scenario) {
	if *useOldCore {
		s.t.Skip("Crossplane 1.20 cannot compose a namespaced resource.")
	}
	s.installOurs()
	settings := fmt.Sprintf("{name: settings, base: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s}, data: {mode: fast}}}", s.name)
	account := fmt.Sprintf("{name: account, dependsOn: [settings], base: {apiVersion: v1, kind: ServiceAccount, "+
		"metadata: {name: worker, namespace: %s}}}", s.name)
	s.publish(ownInput + s.resources(settings, account) + "logicVersion: v4")
	a := s.create("shop")

	eventually(s.t, "the XR to be Ready", func() error {
		if xr := a.xr(); xr.condition("Ready").text("status") != "True" {
			return fmt.Errorf("its status is %v", xr.at("status"))
		}
		return nil
	})
	if refs := a.xr().list(s.crossplaneFields + ".resourceRefs"); len(refs) != 2 {
		s.t.Errorf("the XR is Ready with the resources %v, want the ConfigMap and the ServiceAccount", refs)
	}
}
