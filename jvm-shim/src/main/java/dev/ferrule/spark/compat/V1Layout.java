package dev.ferrule.spark.compat;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoDataSourceCommand;
import scala.Option;

/** Spark's V1 interfaces do not tell a relation how its catalog table is partitioned. */
final class V1Layout {
  private V1Layout() {}

  /** The partitioning and bucketing of the table that the running command writes to. */
  static Transform[] ofRunningWrite(SparkSession session) {
    String id = session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    QueryExecution running = id == null ? null : SQLExecution.getQueryExecution(Long.parseLong(id));
    Option<CatalogTable> table = running == null ? Option.empty() : target(running.analyzed());
    return table.isEmpty() ? new Transform[0] : new V1Table(table.get()).partitioning();
  }

  private static Option<CatalogTable> target(LogicalPlan command) {
    if (command instanceof InsertIntoDataSourceCommand insert) {
      return insert.logicalRelation().catalogTable();
    } else if (command instanceof CreateDataSourceTableAsSelectCommand create) {
      return Option.apply(create.table());
    }
    return Option.empty();
  }
}
