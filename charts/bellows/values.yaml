image:
  # The image that you pushed with `make image IMAGE=repository:tag`. It is required. It holds the operator and the
  # agent, and Spark's pods copy the plugin and the engine from it.
  repository: ""
  # That image's tag. Empty means the chart's appVersion, which is the tag of a release's image.
  tag: ""
  # Its pull policy.
  pullPolicy: IfNotPresent
  # Names of registry secrets. Each must exist in the release's namespace and in every job namespace.
  pullSecrets: []

engine:
  # Turns the engine on, on the CPU only, for applications that set no spark.bellows.enabled and load no other accelerator.
  enabledByDefault: false

spark:
  # The namespaces that get the drivers' service account and role. They must exist, and be watched.
  jobNamespaces: [default]
  serviceAccount:
    # That account. Drivers there that name none get it.
    name: spark
    # With false, the role is bound to an account of this name that exists already.
    create: true
    # Its annotations.
    annotations: {}
  rights:
    # Lets that account create services other than the driver's own and the UI's default one. The operator makes
    # these objects for an application only if its driver's account could.
    services: true
    # Lets it create disruption budgets.
    disruptionBudgets: true
    # Lets it create ingresses that an application shapes itself, which can claim any host name.
    ingresses: false
  # Adds the three Spark kinds to the cluster's roles view, edit and admin.
  userRoles: true

operator:
  # One replica leads; the others stand by.
  replicas: 2
  # With several replicas, lets a drain evict one at a time.
  disruptionBudget: true
  # The namespaces whose applications the operator runs, and the only ones where it may write. Empty is all.
  watchedNamespaces: []
  ui:
    # Gives each application the service <name>-ui-svc.
    service: true
    ingress:
      # Gives each application an ingress too, such as "{{$appName}}.{{$appNamespace}}.spark.example.com". It also takes {{$appId}}.
      urlFormat: ""
      # That ingress's class.
      className: ""
      # Its annotations.
      annotations: {}
      # As in an Ingress: a list of {hosts, secretName}.
      tls: []
  # Which schedulers spec.batchScheduler may hand a gang to: auto for those installed, none, volcano, yunikorn or "volcano,yunikorn".
  batchSchedulers: auto
  # The scheduler of applications that name none: volcano or yunikorn. Empty is Bellows itself.
  defaultBatchScheduler: ""
  # How long a finished application without spec.timeToLiveSeconds is kept. 0s is for ever.
  defaultTimeToLive: 0s
  # Refuses an application that asks the operator for what its driver's service account may not do.
  checkServiceAccounts: true
  # How long kube-scheduler may refuse a pinned pod before it is deleted and made again.
  bindTimeout: 30s
  # How long an application is first in its queue before it borrows ahead of other queues. 0s is never.
  turnTimeout: 10m
  # How nodes are chosen: pack keeps the most GPUs usable, and spread takes the emptiest. Or best-fit or first-fit.
  placement: pack
  autoscaler:
    # What a cluster autoscaler may grow all nodes together to, such as {cpu: 512, memory: 4Ti, nvidia.com/gpu: 32}.
    # With limits, pods that fit on no node are released for it to see.
    limits: {}
    # How long such a pod may wait for its node before it is deleted and made again.
    timeout: 15m
  # Serves Prometheus metrics on port 8080, without authentication, behind the headless Service bellows-operator-metrics.
  # Scrape all its endpoints: only the leader has the figures.
  metrics: false
  podMonitor:
    # Makes a PodMonitor for Prometheus Operator. It needs operator.metrics.
    enabled: false
    # What your Prometheus selects monitors by, such as {release: prometheus}.
    labels: {}
    # How often to scrape. Empty is Prometheus's own.
    interval: ""
  dashboard:
    # Makes a config map for Grafana's sidecar, with the label grafana_dashboard: "1".
    enabled: false
    # Its other labels.
    labels: {}
    # Its namespace. Empty is the release's.
    namespace: ""
  # debug, info, warn or error.
  logLevel: info
  # The operator's requests and limits.
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  # Its pods' node selector.
  nodeSelector: {}
  # Its pods' tolerations.
  tolerations: []
  # Its pods' affinity.
  affinity: {}
  # Its pods' priority class.
  priorityClassName: ""

agent:
  # Without the agent, GPU health is left to the device plugin, and statuses name no UUIDs.
  enabled: true
  # observe runs beside NVIDIA's device plugin; device-plugin serves nvidia.com/gpu in its place;
  # dra gives GPUs, shares and MIG instances by claim, and needs the agent and Kubernetes 1.34.
  mode: observe
  # How long a GPU must go without an error to be healthy again.
  recoverAfter: 5m
  # XID codes that leave a GPU healthy, beside the built-in ones.
  ignoredXIDs: []
  # In dra mode, a folder of the node from which the container runtime reads CDI files.
  cdiDir: /var/run/cdi
  # The name or path, inside the container, of the NVML library.
  nvmlLibrary: libnvidia-ml.so.1
  # The kubelet's root folder.
  kubeletDir: /var/lib/kubelet
  # The runtime class that mounts NVIDIA's driver, where the default runtime does not.
  runtimeClassName: ""
  # Opens /dev/nvidia* to the agent where no NVIDIA runtime does, and lets it list MIG instances.
  privileged: false
  # Added to the agent's container.
  env: []
  # Added to the agent's pod.
  volumes: []
  # Added to the agent's container.
  volumeMounts: []
  # The agent's requests and limits.
  resources:
    requests: {cpu: 10m, memory: 64Mi}
  # Its pods' node selector.
  nodeSelector:
    kubernetes.io/os: linux
  # Its pods tolerate every taint, since GPU nodes usually have one.
  tolerations:
    - operator: Exists
  # Its pods' affinity.
  affinity: {}
  # Its pods' priority class.
  priorityClassName: ""
