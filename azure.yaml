# What `azd up` deploys. docs/deploy.md is the guide.
name: slipway

services:
  app:
    host: function
    language: js
    project: .
    # Only this folder is zipped. It is bundled already, so Azure has nothing to install or build.
    dist: build/azure
    remoteBuild: false
    hooks:
      prepackage:
        posix: { shell: sh, run: "npm run build:azure" }
        windows: { shell: pwsh, run: "npm run build:azure" }

hooks:
  # Makes the encryption key if there is none, waits until the app can read it, writes a kubeconfig.
  postprovision:
    posix: { shell: sh, run: node --import tsx scripts/provision/main.ts, interactive: true }
    windows: { shell: pwsh, run: node --import tsx scripts/provision/main.ts, interactive: true }
