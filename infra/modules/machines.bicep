// The rights for machines, on top of those for networks. subscription.bicep uses it.
targetScope = 'subscription'

param name string
param principalId string
param assignVmRoles bool
param vmRoleIds array

var writes = [
  'Microsoft.Compute/virtualMachines/write'
  'Microsoft.Compute/virtualMachines/delete'
  'Microsoft.Compute/virtualMachines/extensions/write'
  'Microsoft.Compute/availabilitySets/write'
  'Microsoft.Compute/availabilitySets/delete'
  // A VM's create makes its disks.
  'Microsoft.Compute/disks/write'
  'Microsoft.Compute/disks/delete'
  'Microsoft.Network/networkInterfaces/write'
  'Microsoft.Network/networkInterfaces/delete'
  'Microsoft.Network/loadBalancers/inboundNatRules/write'
  'Microsoft.Network/loadBalancers/inboundNatRules/delete'
  'Microsoft.Network/publicIPAddresses/write'
  'Microsoft.Network/publicIPAddresses/delete'
]

// A write also needs a right on each resource that its body refers to.
var joins = [
  'Microsoft.Network/networkInterfaces/join/action'
  'Microsoft.Network/loadBalancers/backendAddressPools/join/action'
  'Microsoft.Network/loadBalancers/inboundNatRules/join/action'
  'Microsoft.Network/publicIPAddresses/join/action'
  'Microsoft.Network/virtualNetworks/subnets/join/action'
  'Microsoft.ManagedIdentity/userAssignedIdentities/assign/action'
]

resource role 'Microsoft.Authorization/roleDefinitions@2022-04-01' = {
  name: guid(subscription().id, name, 'machines')
  properties: {
    roleName: '${name} machines ${subscription().subscriptionId}'
    description: 'Lets Slipway create and delete the VMs of clusters.'
    type: 'CustomRole'
    assignableScopes: [subscription().id]
    permissions: [{ actions: concat(['*/read'], writes, joins) }]
  }
}

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = if (!empty(principalId)) {
  name: guid(role.id, principalId)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: role.id
  }
}

var assignments = 'Microsoft.Authorization/roleAssignments'
var isVmRole = '[${assignments}:RoleDefinitionId] ForAnyOfAnyValues:GuidEquals {${join(vmRoleIds, ', ')}}'
var isWorkload = '[${assignments}:PrincipalType] ForAnyOfAnyValues:StringEqualsIgnoreCase {\'ServicePrincipal\'}'
var isNotSelf = '[${assignments}:PrincipalId] ForAnyOfAllValues:GuidNotEquals {${principalId}}'
var onWrite = '(!(ActionMatches{\'${assignments}/write\'})) OR (@Request${isVmRole} AND @Request${isWorkload} AND @Request${isNotSelf})'
var onDelete = '(!(ActionMatches{\'${assignments}/delete\'})) OR (@Resource${isVmRole} AND @Resource${isWorkload})'

resource assigner 'Microsoft.Authorization/roleDefinitions@2022-04-01' = if (assignVmRoles) {
  name: guid(subscription().id, name, 'vm-roles')
  properties: {
    roleName: '${name} vm-roles ${subscription().subscriptionId}'
    description: 'Lets Slipway give roles to the identities of VMs. Assign it only with a condition.'
    type: 'CustomRole'
    assignableScopes: [subscription().id]
    permissions: [{ actions: ['${assignments}/write', '${assignments}/delete'] }]
  }
}

resource assignerAccess 'Microsoft.Authorization/roleAssignments@2022-04-01' = if (assignVmRoles && !empty(principalId)) {
  name: guid(assigner.id, principalId)
  properties: {
    principalId: principalId
    principalType: 'ServicePrincipal'
    roleDefinitionId: assigner.id
    conditionVersion: '2.0'
    condition: '(${onWrite}) AND (${onDelete})'
  }
}
