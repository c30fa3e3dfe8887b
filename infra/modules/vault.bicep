// The encryption key is not declared here, because a template writes a secret again at every
// deployment. scripts/provision makes it once.
param name string
param location string
param tags object
param purgeProtection bool
param insightsName string
param principalId string

var secretsUser = '4633458b-17de-408a-b874-0445c86b69e6'

resource insights 'Microsoft.Insights/components@2020-02-02' existing = {
  name: insightsName
}

// Azure retires every earlier version on 27 February 2027. Older Bicep releases lack this one's types.
#disable-next-line BCP081
resource vault 'Microsoft.KeyVault/vaults@2026-02-01' = {
  name: name
  location: location
  tags: tags
  properties: {
    tenantId: tenant().tenantId
    sku: { family: 'A', name: 'standard' }
    enableRbacAuthorization: true
    enableSoftDelete: true
    // Azure refuses false.
    enablePurgeProtection: purgeProtection ? true : null
  }

  #disable-next-line BCP081
  resource telemetry 'secrets' = {
    name: 'application-insights'
    properties: { value: insights.properties.ConnectionString }
  }
}

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(vault.id, principalId, secretsUser)
  scope: vault
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', secretsUser)
  }
}

output id string = vault.id
output uri string = vault.properties.vaultUri
output telemetryName string = vault::telemetry.name
