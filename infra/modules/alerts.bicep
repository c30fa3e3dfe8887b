param name string
param location string
param tags object
param email string
param busId string
param insightsId string

var logAlerts = [
  {
    name: 'stuck'
    description: 'An object has not become ready. Run slipway describe on it, and see docs/operations.md.'
    severity: 2
    // The app says so about once a resync, so this window holds at least two lines.
    window: 'PT30M'
    query: '''
traces
| where message has "object is stuck"
| extend line = parse_json(message)
| where tostring(line.message) == "object is stuck"
| project timestamp, object = tostring(line.object), reason = tostring(line.reason)
'''
    dimensions: [{ name: 'object', operator: 'Include', values: ['*'] }]
    operator: 'GreaterThan'
    threshold: 0
  }
  {
    name: 'timer'
    description: 'The timer has not finished a tick, so nothing is resynced and no lost message is sent again.'
    severity: 1
    window: 'PT15M'
    query: 'requests | where name == "timer" and tobool(success)'
    dimensions: []
    operator: 'LessThan'
    threshold: 1
  }
]

resource responders 'Microsoft.Insights/actionGroups@2023-01-01' = {
  name: name
  location: 'global'
  tags: tags
  properties: {
    groupShortName: 'slipway'
    enabled: true
    emailReceivers: empty(email) ? [] : [{ name: 'email', emailAddress: email, useCommonAlertSchema: true }]
  }
}

resource deadLetters 'Microsoft.Insights/metricAlerts@2018-03-01' = {
  name: '${name}-dead-letters'
  location: 'global'
  tags: tags
  properties: {
    description: 'A queue holds dead letters. docs/messages.md lists the reasons.'
    severity: 2
    enabled: true
    scopes: [busId]
    evaluationFrequency: 'PT5M'
    windowSize: 'PT15M'
    criteria: {
      'odata.type': 'Microsoft.Azure.Monitor.SingleResourceMultipleMetricCriteria'
      allOf: [
        {
          criterionType: 'StaticThresholdCriterion'
          name: 'dead-letters'
          metricNamespace: 'Microsoft.ServiceBus/namespaces'
          metricName: 'DeadletteredMessages'
          dimensions: [{ name: 'EntityName', operator: 'Include', values: ['*'] }]
          timeAggregation: 'Maximum'
          operator: 'GreaterThan'
          threshold: 0
        }
      ]
    }
    actions: [{ actionGroupId: responders.id }]
  }
}

resource logs 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for alert in logAlerts: {
    name: '${name}-${alert.name}'
    location: location
    tags: tags
    kind: 'LogAlert'
    properties: {
      description: alert.description
      severity: alert.severity
      enabled: true
      scopes: [insightsId]
      evaluationFrequency: 'PT15M'
      windowSize: alert.window
      autoMitigate: true
      // A new workspace has no tables to check the query against.
      skipQueryValidation: true
      criteria: {
        allOf: [
          {
            query: alert.query
            dimensions: alert.dimensions
            timeAggregation: 'Count'
            operator: alert.operator
            threshold: alert.threshold
            failingPeriods: { numberOfEvaluationPeriods: 1, minFailingPeriodsToAlert: 1 }
          }
        ]
      }
      actions: { actionGroups: [responders.id] }
    }
  }
]
