apiVersion: v2
name: node-agent
description: Stands in for a CNI and for cloud-provider-azure's node manager
version: 0.1.0
