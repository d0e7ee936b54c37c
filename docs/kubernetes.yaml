# A JVM with the agent in Kubernetes. install.md explains it. Put in your two images.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9100"
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: threadtrace, emptyDir: {}}
        - {name: traces, emptyDir: {}}
      initContainers:
        # Copies the agent and the tool into the volume.
        - name: threadtrace
          image: your-registry/threadtrace:0.1.0
          volumeMounts: [{name: threadtrace, mountPath: /threadtrace}]
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 32Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: app
          image: your-registry/app:1
          env:
            # The kubelet's podPidsLimit, less 10 for the pod's other containers.
            - {name: TASK_LIMIT, value: none}
            # Your other flags go in the same value, with a space before each.
            - name: JAVA_TOOL_OPTIONS
              value: -agentpath:/threadtrace/lib/libthreadtrace.so=file=/traces/app.ttrace,metrics=/traces/app.prom,verdict=/dev/termination-log,tasklimit=$(TASK_LIMIT),onfailure=exit
          volumeMounts:
            - {name: threadtrace, mountPath: /threadtrace, readOnly: true}
            - {name: traces, mountPath: /traces}
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
        # Serves app.prom and nothing else.
        - name: metrics
          image: prom/node-exporter:v1.9.1
          args:
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/traces
            - --web.disable-exporter-metrics
          ports: [{name: metrics, containerPort: 9100}]
          volumeMounts: [{name: traces, mountPath: /traces, readOnly: true}]
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 64Mi}
          securityContext:
            runAsUser: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
