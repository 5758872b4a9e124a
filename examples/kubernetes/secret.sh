#!/bin/sh
# Prints a Secret with fresh random values. Once for each namespace: sh secret.sh | kubectl create -f -
set -eu
secret=$(openssl rand -hex 32)
token=$(openssl rand -hex 32)
cat <<EOF
apiVersion: v1
kind: Secret
metadata:
  name: waterspout
stringData:
  WATERSPOUT_SECRET: "$secret"
  WATERSPOUT_ADMIN_TOKEN: "$token"
EOF
