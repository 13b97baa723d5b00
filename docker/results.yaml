# Where the shards of job.yaml write, and an idle pod to merge and copy from.
# It is apart from the Job, so that deleting that keeps the results.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: dlxbench-results
spec:
  # Add a storageClassName unless the default class can be shared between nodes.
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: v1
kind: Pod
metadata:
  name: dlxbench-results
  labels:
    app.kubernetes.io/name: dlxbench
    app.kubernetes.io/component: results
spec:
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: results
      image: dlxbench
      command: [sleep, infinity]
      workingDir: /results
      env:
        - name: DLXBENCH_URL
          valueFrom:
            secretKeyRef: {name: dlxbench, key: url}
        - name: XDG_CACHE_HOME
          value: /results/.cache
      resources:
        requests: {cpu: 10m, memory: 128Mi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: results, mountPath: /results}
  volumes:
    - name: results
      persistentVolumeClaim: {claimName: dlxbench-results}
