// Everything that Slipway runs on. docs/deploy.md is the guide.
targetScope = 'subscription'

@description('Names the resource group, and tells this Slipway from others in the subscription.')
@minLength(1)
@maxLength(40)
param environmentName string

@description('A region that offers Flex Consumption.')
param location string

@description('The client id of the Entra app registration that people sign in to.')
@minLength(36)
@maxLength(36)
param appId string

@description('Who is told of alerts. Without it, they show only in Azure Monitor.')
param alertEmail string = ''

@description('Gigabytes of logs a day, after which logs stop until the next day. 0 lifts the cap, and leaves the 100 that Application Insights has itself.')
@minValue(0)
@maxValue(99)
param logCapGb int = 2

@description('Repair drift as soon as Event Grid tells of it, and not at the next resync.')
param driftEvents bool = false

@description('Let the app\'s identity manage networks throughout this subscription.')
param manageNetworks bool = true

@description('true grants the roles for machines and AKS, and switches them on for every Cluster. annotated only grants the roles.')
@allowed(['false', 'annotated', 'true'])
param machines string = 'false'

@description('With machines: also let the identity give roles to the system-assigned identities of VMs.')
param assignVmRoles bool = false

@description('The ids of the only roles that assignVmRoles allows. The default is Contributor.')
@minLength(1)
param vmRoleIds array = ['b24988ac-6180-42a0-ab88-20f7382dd24c']

@description('A subnet delegated to Microsoft.App/environments, from which to reach private clusters.')
param subnetId string = ''

@allowed(['22', '24'])
param nodeVersion string = '22'

@description('Keep one instance of the API warm, which is billed while idle.')
param alwaysReady bool = false

@description('More functions that each keep an instance, with commas between them. modules/always-ready.bicep lists the choices.')
param alwaysReadyFunctions string = ''

@description('A region without availability zones needs Standard_LRS or Standard_GRS.')
@allowed(['Standard_LRS', 'Standard_ZRS', 'Standard_GRS', 'Standard_GZRS'])
param storageSku string = 'Standard_ZRS'

@description('Keep a deleted vault recoverable for 90 days, whoever asks. It cannot be turned off again.')
param purgeProtection bool = true

@description('The name, in the vault, of the key that encrypts Secrets.')
@minLength(1)
param keyName string = 'encryption-key'

@description('The name of a key that only decrypts, during a rotation.')
param spareKeyName string = ''

@description('Queues to make for replies to commands.')
param replyQueues array = []

@description('Resource ids of more user-assigned identities, for clusters to sign in with.')
param extraIdentityIds array = []

@description('More app settings, from docs/settings.md. They cannot replace the wiring.')
param extraSettings object = {}

var name = 'slipway-${environmentName}'
var globalName = 'slipway${uniqueString(subscription().id, environmentName, location)}'
var tags = { 'azd-env-name': environmentName }

resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg-${name}'
  location: location
  tags: tags
}

module identity 'modules/identity.bicep' = {
  name: 'identity'
  scope: group
  params: { name: name, location: location, tags: tags }
}

module storage 'modules/storage.bicep' = {
  name: 'storage'
  scope: group
  params: {
    name: globalName
    location: location
    tags: tags
    sku: storageSku
    principalId: identity.outputs.principalId
  }
}

module bus 'modules/bus.bicep' = {
  name: 'bus'
  scope: group
  params: {
    name: globalName
    location: location
    tags: tags
    replyQueues: replyQueues
    principalId: identity.outputs.principalId
  }
}

module monitoring 'modules/monitoring.bicep' = {
  name: 'monitoring'
  scope: group
  params: {
    name: globalName
    location: location
    tags: tags
    logCapGb: logCapGb
    principalId: identity.outputs.principalId
  }
}

module vault 'modules/vault.bicep' = {
  name: 'vault'
  scope: group
  params: {
    name: globalName
    location: location
    tags: tags
    purgeProtection: purgeProtection
    insightsName: monitoring.outputs.insightsName
    principalId: identity.outputs.principalId
  }
}

var namedFunctions = filter(map(split(alwaysReadyFunctions, ','), each => trim(each)), each => !empty(each))

module ready 'modules/always-ready.bicep' = {
  name: 'always-ready'
  scope: group
  params: { alwaysReadyFunctions: union(alwaysReady ? ['http'] : [], namedFunctions) }
}

module app 'modules/app.bicep' = {
  name: 'app'
  scope: group
  params: {
    name: globalName
    location: location
    tags: tags
    nodeVersion: nodeVersion
    alwaysReady: ready.outputs.groups
    subnetId: subnetId
    identityId: identity.outputs.id
    clientId: identity.outputs.clientId
    extraIdentityIds: extraIdentityIds
    appId: appId
    storage: storage.outputs.endpoints
    packagesUrl: storage.outputs.packagesUrl
    busHost: bus.outputs.host
    vaultUri: vault.outputs.uri
    keyName: keyName
    spareKeyName: spareKeyName
    telemetryName: vault.outputs.telemetryName
    extraSettings: union(extraSettings, machines == 'true' ? { SLIPWAY_MACHINES: 'true' } : {})
  }
}

module alerts 'modules/alerts.bicep' = {
  name: 'alerts'
  scope: group
  params: {
    name: name
    location: location
    tags: tags
    email: alertEmail
    busId: bus.outputs.id
    insightsId: monitoring.outputs.insightsId
    workspaceId: monitoring.outputs.workspaceId
    logCapGb: logCapGb
  }
}

module networks 'modules/subscription.bicep' = {
  name: '${name}-networks'
  params: {
    name: name
    location: location
    principalId: manageNetworks ? identity.outputs.principalId : ''
    busId: driftEvents ? bus.outputs.id : ''
    machines: machines != 'false'
    assignVmRoles: assignVmRoles
    vmRoleIds: vmRoleIds
  }
}

// azd keeps these in the environment, where scripts/provision reads them.
output AZURE_RESOURCE_GROUP string = group.name
output AZURE_TENANT_ID string = tenant().tenantId
output SLIPWAY_URL string = app.outputs.url
output SLIPWAY_SITE_ID string = app.outputs.id
output SLIPWAY_VAULT_ID string = vault.outputs.id
output SLIPWAY_BUS_ID string = bus.outputs.id
output SLIPWAY_CLIENT_ID string = identity.outputs.clientId
output SLIPWAY_PRINCIPAL_ID string = identity.outputs.principalId
output SLIPWAY_RESOURCE_MANAGER string = environment().resourceManager

// So that `azd env refresh` on another machine learns them, and does not undo a rotation.
output SLIPWAY_APP_ID string = appId
output SLIPWAY_KEY_NAME string = keyName
output SLIPWAY_SPARE_KEY_NAME string = spareKeyName
