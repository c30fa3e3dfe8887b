param name string
param location string
param tags object
param replyQueues array
param principalId string

// One for each queue function. The app reads the same file.
var names = loadJsonContent('../../shared/queues.json')
var ownQueues = concat(names.triggers, flatten(map(items(names.phases), job => job.value)))

var roles = [
  '4f6d3b9b-027b-4f4c-9142-0e5a2a2247e0' // Azure Service Bus Data Receiver: also peeks and dead-letters
  '69a216fc-b8fb-44d8-bc22-1f3c2cd27a39' // Azure Service Bus Data Sender
  'acdd72a7-3385-48ef-bd42-f606fba81ae7' // Reader: without it, scaling guesses at the queues' lengths
]

resource bus 'Microsoft.ServiceBus/namespaces@2022-10-01-preview' = {
  name: name
  location: location
  tags: tags
  // Basic allows 100 connections, and each queue function has instances of its own.
  sku: { name: 'Standard', tier: 'Standard' }
  properties: { disableLocalAuth: true, minimumTlsVersion: '1.2' }
}

resource queues 'Microsoft.ServiceBus/namespaces/queues@2022-10-01-preview' = [
  for queue in union(ownQueues, replyQueues): {
    parent: bus
    name: queue
    properties: {
      // Outlasts a phase even if renewal fails.
      lockDuration: 'PT1M'
      maxDeliveryCount: 10
      // Commands are ordered by sequence number, which partitions would scramble.
      enablePartitioning: false
      requiresSession: false
      requiresDuplicateDetection: false
    }
  }
]

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = [
  for role in roles: {
    name: guid(bus.id, principalId, role)
    scope: bus
    properties: {
      principalId: principalId
      principalType: 'ServicePrincipal'
      roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    }
  }
]

output id string = bus.id
// The endpoint is written https://HOST:443/.
output host string = split(split(bus.properties.serviceBusEndpoint, '/')[2], ':')[0]
