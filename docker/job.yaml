# Plays one scenario as four shards; see docs/reference/shards.md. For another number,
# change completions, parallelism and the N of --shard together.
apiVersion: batch/v1
kind: Job
metadata:
  name: dlxbench
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A second attempt would run alone and measure something else. Counting for each
  # index, with no maxFailedIndexes, lets the others finish when one shard fails.
  backoffLimitPerIndex: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: dlxbench
        app.kubernetes.io/component: shard
    spec:
      restartPolicy: Never
      # On SIGTERM a shard drains, takes its census, removes its queues and writes its result.
      terminationGracePeriodSeconds: 180
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: dlxbench
              app.kubernetes.io/component: shard
      containers:
        - name: shard
          image: dlxbench
          args:
            - run
            - /scenario/scenario.yaml
            - --shard
            - $(JOB_COMPLETION_INDEX)/4
            - --start-at
            - $(START_AT)
            - --out
            - /results/shard-$(JOB_COMPLETION_INDEX)
            - --no-tui
          env:
            - name: DLXBENCH_URL
              valueFrom:
                secretKeyRef: {name: dlxbench, key: url}
            - name: START_AT
              valueFrom:
                configMapKeyRef: {name: dlxbench, key: start-at}
            # The list of a shard's queues outlives its pod here, for dlxbench clean.
            - name: XDG_CACHE_HOME
              value: /results/.cache
          # No CPU limit: throttling would be measured as the broker's latency.
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scenario, mountPath: /scenario, readOnly: true}
            - {name: results, mountPath: /results}
      volumes:
        - name: scenario
          configMap: {name: dlxbench}
        - name: results
          persistentVolumeClaim: {claimName: dlxbench-results}
