// azd passes the names as one text. As this module's parameter they are a list, which Azure checks
// before it changes the app.

@description('The functions that a person, a drift repair or an abort waits for. A job warms its other functions itself.')
@allowed(['http', 'commands', 'resource-events', 'rollout-step', 'analysis-measure', 'update-status', 'wake-dependents'])
param alwaysReadyFunctions array

// HTTP functions scale as one group, and each queue function by itself.
output groups array = map(alwaysReadyFunctions, name => {
  name: name == 'http' ? name : 'function:${name}'
  instanceCount: 1
})
