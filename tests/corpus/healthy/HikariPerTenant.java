// Each of 40 tenants gets a data source at start-up. All are used, though their housekeepers sleep.
// cause: none
// uses: hikari
// since: 11
// jdk: 21
// tasks: 120
package com.shop.customers;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import corpus.Harness;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;

public class HikariPerTenant {
    public static void main(String[] args) {
        List<HikariDataSource> tenants = new ArrayList<>();
        for (int tenant = 0; tenant < 40; tenant++) {
            HikariConfig config = new HikariConfig();
            config.setJdbcUrl("jdbc:h2:mem:tenant" + tenant);
            config.setMaximumPoolSize(1);
            tenants.add(new HikariDataSource(config));
        }
        Harness.serveThenBatch(200, 30, request -> {
            try (Connection connection = tenants.get(request % tenants.size()).getConnection()) {
                connection.createStatement().execute("select 1");
            }
        });
    }
}
