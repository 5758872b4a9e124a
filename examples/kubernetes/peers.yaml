# Three peers of one run. It takes Kubernetes 1.28, for the label with each pod's index, and the Secret from secret.sh.
apiVersion: v1
kind: Service
metadata:
  name: waterspout
spec:
  clusterIP: None
  # Peers become ready only once they have found each other.
  publishNotReadyAddresses: true
  selector:
    app: waterspout
  ports:
    - { name: peers, port: 6700 }
    - { name: admin, port: 9090 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: waterspout
spec:
  serviceName: waterspout
  # As many as WATERSPOUT_PEERS lists.
  replicas: 3
  # No peer is ready before all have started.
  podManagementPolicy: Parallel
  # Peers with different graphs refuse each other, so replace all at once: kubectl delete pods -l app=waterspout
  updateStrategy:
    type: OnDelete
  selector:
    matchLabels:
      app: waterspout
  template:
    metadata:
      labels:
        app: waterspout
    spec:
      # Longer than WATERSPOUT_STOP_TIMEOUT_MS, so that the drain is over before SIGKILL.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # Otherwise each Service adds variables, and one named waterspout-… could be taken for a flag's.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: peer
          image: waterspout-example:0.1.0
          command: [node, node_modules/waterspout/dist/cli.js, run, topology.ts]
          envFrom:
            - secretRef:
                name: waterspout
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            # Full names, since a peer listens on its own and only that form is in its /etc/hosts from the start.
            - name: DOMAIN
              value: waterspout.$(NAMESPACE).svc.cluster.local
            - name: WATERSPOUT_PEERS
              value: waterspout-0.$(DOMAIN):6700,waterspout-1.$(DOMAIN):6700,waterspout-2.$(DOMAIN):6700
            - name: WATERSPOUT_INDEX
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
            - name: WATERSPOUT_ADMIN
              value: 0.0.0.0:9090
            - name: WATERSPOUT_STOP_TIMEOUT_MS
              value: "30000"
          ports:
            - { name: peers, containerPort: 6700 }
            - { name: admin, containerPort: 9090 }
          startupProbe:
            httpGet: { path: /livez, port: admin }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /livez, port: admin }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 5
          resources:
            # The CPU limit sets the number of threads.
            limits: { cpu: "2", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            # For the cache of compiled TypeScript.
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
