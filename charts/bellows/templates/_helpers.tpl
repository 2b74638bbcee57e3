{{- define "bellows.image" -}}
{{- $repository := required "set image.repository and image.tag to the image that you pushed with: make image IMAGE=repository:tag" .Values.image.repository -}}
{{- if contains ":" (base $repository) -}}
{{- fail (printf "image.repository is %s: give the part after the colon as image.tag" $repository) -}}
{{- end -}}
{{- /* YAML reads a tag such as 20250101 as a number. */ -}}
{{- $repository }}:{{ kindIs "string" .Values.image.tag | ternary .Values.image.tag (int64 .Values.image.tag) | toString | default .Chart.AppVersion -}}
{{- end -}}

{{/* The next three take a list of the root context and a component's name. */}}

{{- define "bellows.selector" -}}
app.kubernetes.io/name: bellows
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "bellows.labels" -}}
{{ include "bellows.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end -}}

{{/* A component's service account, bound to the cluster role of the same name. */}}
{{- define "bellows.account" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: bellows-{{ last . }}
  namespace: {{ (first .).Release.Namespace | quote }}
  labels: {{- include "bellows.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: bellows-{{ last . }}
  labels: {{- include "bellows.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bellows-{{ last . }}}
subjects:
  - {kind: ServiceAccount, name: bellows-{{ last . }}, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end -}}

{{/* The fields that both components' pods have. Takes a list of the root context and the component's values. */}}
{{- define "bellows.podFields" -}}
enableServiceLinks: false
{{- range $field, $value := pick (last .) "nodeSelector" "tolerations" "affinity" "priorityClassName" "runtimeClassName" }}
{{- if $value }}
{{ $field }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
  - name: {{ quote . }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The fields that both components' containers have. Takes the same list. */}}
{{- define "bellows.containerFields" -}}
image: {{ include "bellows.image" (first .) | quote }}
imagePullPolicy: {{ (first .).Values.image.pullPolicy }}
resources: {{ toJson (last .).resources }}
ports:
  - {name: health, containerPort: 8081}
  {{- if (last .).metrics }}
  - {name: metrics, containerPort: 8080}
  {{- end }}
livenessProbe:
  httpGet: {path: /healthz, port: health}
  initialDelaySeconds: 15
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: health}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end -}}
