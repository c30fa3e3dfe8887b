param name string
param location string
param tags object
param nodeVersion string
param alwaysReady array
param subnetId string
param identityId string
param clientId string
param extraIdentityIds array
param appId string
param storage object
param packagesUrl string
param busHost string
param vaultUri string
param keyName string
param spareKeyName string
param telemetryName string
param extraSettings object

var fromVault = '@Microsoft.KeyVault(SecretUri=${vaultUri}secrets'

var wiring = {
  AzureWebJobsStorage__blobServiceUri: storage.blob
  AzureWebJobsStorage__queueServiceUri: storage.queue
  AzureWebJobsStorage__tableServiceUri: storage.table
  AzureWebJobsStorage__credential: 'managedidentity'
  AzureWebJobsStorage__clientId: clientId

  APPLICATIONINSIGHTS_CONNECTION_STRING: '${fromVault}/${telemetryName}/)'
  APPLICATIONINSIGHTS_AUTHENTICATION_STRING: 'ClientId=${clientId};Authorization=AAD'

  SLIPWAY_TABLES__tableServiceUri: storage.table
  SLIPWAY_TABLES__clientId: clientId
  SLIPWAY_BUS__fullyQualifiedNamespace: busHost
  SLIPWAY_BUS__credential: 'managedidentity'
  SLIPWAY_BUS__clientId: clientId
  SLIPWAY_MANAGED_IDENTITY_CLIENT_ID: clientId
  SLIPWAY_ENCRYPTION_KEY: '${fromVault}/${keyName}/)'

  SLIPWAY_ENTRA_TENANT_ID: tenant().tenantId
  // Version 1 tokens may carry either, and version 2 tokens carry the second.
  SLIPWAY_ENTRA_AUDIENCE: 'api://${appId},${appId}'
}
var rotation = empty(spareKeyName) ? {} : { SLIPWAY_DECRYPTION_KEYS: '${fromVault}/${spareKeyName}/)' }
var network = empty(subnetId) ? {} : { SLIPWAY_SUBNET_ID: subnetId }

resource plan 'Microsoft.Web/serverfarms@2023-12-01' = {
  name: name
  location: location
  tags: tags
  kind: 'functionapp'
  sku: { name: 'FC1', tier: 'FlexConsumption' }
  properties: { reserved: true }
}

resource site 'Microsoft.Web/sites@2023-12-01' = {
  name: name
  location: location
  // How azd finds the service of that name in azure.yaml.
  tags: union(tags, { 'azd-service-name': 'app' })
  kind: 'functionapp,linux'
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: toObject(union([identityId], extraIdentityIds), id => id, id => {})
  }
  properties: {
    serverFarmId: plan.id
    httpsOnly: true
    keyVaultReferenceIdentity: identityId
    virtualNetworkSubnetId: empty(subnetId) ? null : subnetId
    functionAppConfig: {
      runtime: { name: 'node', version: nodeVersion }
      deployment: {
        storage: {
          type: 'blobContainer'
          value: packagesUrl
          authentication: { type: 'UserAssignedIdentity', userAssignedIdentityResourceId: identityId }
        }
      }
      scaleAndConcurrency: {
        instanceMemoryMB: 2048
        // For each function, on top of its always-ready instance. ARM's throttles bound the work first.
        maximumInstanceCount: 40
        alwaysReady: alwaysReady
      }
    }
    siteConfig: {
      minTlsVersion: '1.2'
      appSettings: [
        for setting in items(union(extraSettings, wiring, rotation, network)): {
          name: setting.key
          value: string(setting.value)
        }
      ]
    }
  }

  resource ftp 'basicPublishingCredentialsPolicies' = {
    name: 'ftp'
    properties: { allow: false }
  }

  resource scm 'basicPublishingCredentialsPolicies' = {
    name: 'scm'
    properties: { allow: false }
  }
}

output id string = site.id
output url string = 'https://${site.properties.defaultHostName}'
